#include "tidemark/cli/progress_line.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

namespace tidemark::cli {
namespace {

constexpr double redraw_seconds = 0.2;
constexpr double log_line_seconds = 5;
constexpr std::string_view clear_line = "\r\x1b[K";

}  // namespace

CampaignResult run_with_progress(Campaign campaign) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  double due = terminal ? redraw_seconds : log_line_seconds;
  campaign.on_progress = [&](const Tally& tally, double seconds) {
    if (seconds < due) return;
    due = seconds + (terminal ? redraw_seconds : std::max(log_line_seconds, seconds / 4));
    fmt::print(stderr, "{}seed {}: {:.0f} s, {} runs, {} steps, {:.0f} steps/s{}",
               terminal ? clear_line : "", campaign.seed, seconds, tally.runs, tally.steps,
               static_cast<double>(tally.steps) / seconds, terminal ? "" : "\n");
  };
  CampaignResult result = run_campaign(campaign);
  if (terminal) fmt::print(stderr, "{}", clear_line);
  return result;
}

}  // namespace tidemark::cli
