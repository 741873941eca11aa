// Prints results, and writes the reports that flags ask for.
#pragma once

#include "tidemark/cli/flags.h"
#include "tidemark/properties/result.h"
#include "tidemark/report/text.h"

namespace tidemark::cli {

// For the replay commands that reports print.
void remember_program_name(const char* name);
report::TextStyle text_style();

// One line on stderr.
void print_notice(std::string_view text);

// These return the exit status.
int give_up(std::string_view reason, bool json);
int deliver(const Flags& flags, const CampaignResult& result);
int deliver(const Flags& flags, const std::vector<Playback>& playbacks);

}  // namespace tidemark::cli
