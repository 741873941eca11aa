// Steps are indivisible and their disks never fail. A rehearsal covers what that leaves out, on a
// copy of a disk taken in the middle of a step, and so without a trace in the run.
#pragma once

#include "tidemark/adapters/native/spare_machine.h"

namespace tidemark::native {

// Recovers the copy, makes a few calls, then puts it through a mishap: a failing or full disk,
// damage, or another program's files. Throws TargetFailure if the library breaks a promise of
// docs/library.md.
void rehearse(const impl::SimulatedDisk& copy, const impl::LogOptions& options, LogChange step,
              Chance& chance);

}  // namespace tidemark::native
