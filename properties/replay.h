// Plays a trace, keeping every observation for a report.
#pragma once

#include "tidemark/properties/campaign.h"

namespace tidemark {

enum class DisabledSteps : std::uint8_t {
  refuse,  // an InputError that names the line
  skip,    // counted; `expect` lines are then ignored
};

// `target` is nullptr for the model itself. `file_name` is for messages, and becomes the path.
Playback replay(const Trace& trace, Target* target, DisabledSteps disabled,
                const std::string& file_name = "");

// The target to replay and shrink on: isolated if it can be, and nullptr for the model.
std::unique_ptr<Target> make_sturdy_target(const TargetChoice& choice);

// Sets the playback's target and replay flags.
void name_target(Playback& playback, const TargetChoice& choice);

}  // namespace tidemark
