#include "tidemark/cli/effort.h"

#include "tidemark/cli/subject.h"

namespace tidemark::cli {

Effort read_effort(const Flags& flags) {
  Campaign read;
  read_effort(flags, read);
  return {.seed = flags.has(Flag::seed) ? read.seed : Effort{}.seed,
          .runs = read.runs,
          .seconds = read.seconds,
          .steps_per_run = read.steps_per_run,
          .jobs = read.jobs,
          .out_directory = read.out_directory};
}

}  // namespace tidemark::cli
