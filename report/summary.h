// What every format says about a result, before it is laid out.
#pragma once

#include "tidemark/properties/result.h"
#include "tidemark/report/layout.h"

namespace tidemark::report {

// PASS, FAIL or INCONCLUSIVE.
Cell verdict_cell(Verdict verdict);

// An empty list is inconclusive.
Verdict verdict_of(const std::vector<Playback>& playbacks);

// Of a failed playback: the property's name, or "expect" for an unmet expectation.
std::string_view failed_property(const Playback& playback);
const std::string& failure_message(const Playback& playback);

// Ready for a shell. Empty if the trace is not stored.
std::string replay_command(const Playback& playback, std::string_view program);

// The promise and both sides of a mismatch, if it failed; then its protocol and settings.
std::vector<Fact> playback_facts(const Playback& playback);

// The seed, the run and how far it shrank.
Fact origin(const Failure& failure, std::uint64_t seed);

// Such as "no violation found in 1,000 runs against native".
std::string campaign_headline(const CampaignResult& result);

// What was checked, under which assumptions, and what was not.
std::vector<Fact> campaign_facts(const CampaignResult& result);

// KEY=VALUE for each setting that is fixed, as --set takes them.
std::vector<std::string> fixed_settings(const SettingChoices& choices);

}  // namespace tidemark::report
