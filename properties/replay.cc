#include "tidemark/properties/replay.h"

#include <fmt/core.h>

#include "tidemark/properties/run.h"

namespace tidemark {
namespace {

std::string place(const std::string& file_name, int line) {
  return fmt::format("{}:{}", file_name.empty() ? "trace" : file_name, line);
}

class Player {
 public:
  Player(const Trace& trace, Target* target, DisabledSteps disabled, const std::string& file_name)
      : runner_(RunOptions::of(trace), target),
        fields_(target == nullptr ? every_field : target->capabilities().fields),
        disabled_(disabled),
        playback_{.trace = trace, .path = file_name, .target = "model"} {
    runner_.on_step = [this](const Step& step, bool settling) { add_frame(step, settling); };
  }

  Playback play() {
    const Trace& trace = playback_.trace;
    runner_.start(trace.settings);
    playback_.start = runner_.target_seen();
    check_expectations();
    while (steps_done_ < trace.steps.size() && !runner_.violation() && !playback_.unmet) {
      if (const char* obstacle = runner_.take(trace.steps[steps_done_++])) skip_or_refuse(obstacle);
      check_expectations();
    }
    playback_.violation = runner_.violation();
    if (playback_.violation && playback_.violation->difference)
      playback_.model_saw = runner_.seen();
    playback_.excused = runner_.excused();
    playback_.broken_assumptions = runner_.broken_assumptions();
    return std::move(playback_);
  }

 private:
  const Observation& last_seen() const {
    return playback_.frames.empty() ? playback_.start : playback_.frames.back().seen;
  }

  void add_frame(const Step& step, bool settling) {
    const bool target_silent =
        !target_step_kinds.contains(step.kind) || runner_.target_seen().controller.replicas.empty();
    Frame frame{step,
                steps_done_,
                settling,
                target_silent ? last_seen() : runner_.target_seen(),
                runner_.conditions(),
                runner_.events()};
    if (target_silent) frame.seen.clear_replies();
    playback_.frames.push_back(std::move(frame));
  }

  void skip_or_refuse(const char* obstacle) {
    ++playback_.skipped;
    if (disabled_ == DisabledSteps::skip) return;
    const Trace& trace = playback_.trace;
    const std::size_t index = steps_done_ - 1;
    const int line =
        trace.step_lines.empty() ? static_cast<int>(steps_done_) : trace.step_lines[index];
    throw InputError(
        fmt::format("{}: '{}' cannot be taken: {}. Mend the trace, or pass --skip-disabled",
                    place(playback_.path, line), to_text(trace.steps[index]), obstacle));
  }

  void check_expectations() {
    if (disabled_ == DisabledSteps::skip || runner_.violation()) return;
    const std::vector<Expectation>& all = playback_.trace.expectations;
    for (; expectations_done_ < all.size() && !playback_.unmet; ++expectations_done_) {
      const Expectation& expected = all[expectations_done_];
      if (expected.after_steps > steps_done_) return;
      if (!fields_.contains(expected.field)) continue;
      const std::string found = field_text(last_seen(), expected.field, expected.broker);
      if (found == expected.value) continue;
      playback_.unmet = fmt::format(
          "{}: expected {} to be {}, but it is {}", place(playback_.path, expected.line),
          field_path(expected.field, expected.broker), expected.value, found);
    }
  }

  Runner runner_;
  Fields fields_;
  DisabledSteps disabled_;
  Playback playback_;
  std::size_t steps_done_ = 0;
  std::size_t expectations_done_ = 0;
};

}  // namespace

Playback replay(const Trace& trace, Target* target, DisabledSteps disabled,
                const std::string& file_name) {
  return Player(trace, target, disabled, file_name).play();
}

std::unique_ptr<Target> make_sturdy_target(const TargetChoice& choice) {
  if (choice.make_isolated) return choice.make_isolated();
  return choice.make ? choice.make() : nullptr;
}

void name_target(Playback& playback, const TargetChoice& choice) {
  playback.target = choice.name;
  playback.replay_flags = choice.replay_flags;
}

}  // namespace tidemark
