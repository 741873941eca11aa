// Runs have one partition, brokers numbered from 1, and deletions that end between batches. A spare
// cluster, made and discarded within one step, has none of these limits.
#pragma once

#include "tidemark/adapters/native/chance.h"
#include "tidemark/spec/vocabulary/settings.h"

namespace tidemark::native {

// Starts brokers on failing disks, and fences one while records are written and deleted. Throws
// TargetFailure unless every replica takes its role, and that follower catches up and rejoins.
void try_spare_cluster(const Settings& settings, Chance& chance);

}  // namespace tidemark::native
