// A broker learns what the controller decided, and takes its role (Kafka's applyDelta).
#pragma once

#include "tidemark/model/cluster.h"

namespace tidemark::model {

// Reads up to `entries` more entries of the metadata log, and sees only the last.
void apply_metadata(const Broker& broker, int entries);

// For a process that has seen no metadata yet: reads all there is.
void load_metadata(const Broker& broker);

// Back to a broker that knows nothing of the partition. The log stays.
void forget_role(const Broker& broker);

}  // namespace tidemark::model
