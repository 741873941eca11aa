#include "tidemark/cli/output.h"

#include <fmt/core.h>

#include "tidemark/report/json.h"
#include "tidemark/report/summary.h"

namespace tidemark::cli {
namespace {

std::string program_name = "tidemark";

}  // namespace

void remember_program_name(const char* name) { program_name = name; }

report::TextStyle text_style() { return {.program = program_name}; }

void print_notice(std::string_view text) { fmt::print(stderr, "tidemark: {}\n", text); }

int give_up(std::string_view reason, bool json) {
  print_notice(reason);
  if (json) fmt::print("{}", report::campaign_json({.problems = {std::string(reason)}}));
  return exit_status(Verdict::inconclusive);
}

int deliver(const Flags& flags, const CampaignResult& result) {
  fmt::print("{}", flags.has(Flag::json) ? report::campaign_json(result)
                                         : report::campaign_text(result, text_style()));
  return exit_status(result.verdict);
}

int deliver(const Flags& flags, const std::vector<Playback>& playbacks) {
  if (flags.has(Flag::json)) {
    fmt::print("{}", report::playbacks_json(playbacks));
  } else {
    const bool tables = playbacks.size() == 1 && !flags.has(Flag::quiet);
    for (const Playback& playback : playbacks) {
      fmt::print("{}", report::playback_text(playback, tables || playback.failed(), text_style()));
    }
  }
  return exit_status(report::verdict_of(playbacks));
}

}  // namespace tidemark::cli
