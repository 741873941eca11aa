#include "tidemark/cli/commands.h"
#include "tidemark/cli/output.h"
#include "tidemark/cli/progress_line.h"
#include "tidemark/cli/subject.h"
#include "tidemark/cli/targets.h"

namespace tidemark::cli {
namespace {

int run(const Flags& flags) {
  Campaign campaign;
  read_effort(flags, campaign);
  const bool protocol_given = flags.has(Flag::protocol) || flags.has(Flag::bug);
  if (const auto followed = protocol_given ? std::nullopt : protocol_of_target(flags)) {
    campaign.protocol = preset(*followed);
  }
  read_subject(flags, campaign);
  campaign.target = choose_target(flags, campaign.protocol.rules);
  return deliver(flags, run_with_progress(campaign));
}

}  // namespace

extern const Command check_command{
    "check",
    "Run random schedules against a target; shrink and save what fails",
    "",
    subject_flags | target_flags | search_flags | report_flags | FlagSet{Flag::bug, Flag::out},
    "check\n"
    "check --bug hw-truncation-loss\n"
    "check --config server.properties --assume durable-storage --property acked-durable\n"
    "check --target kafka --property lock-step --time 60\n"
    "check --protocol kafka-3.9 --keep-going --jobs 2",
    run};

}  // namespace tidemark::cli
