#include "fuzz.h"
#include "tidemark/spec/vocabulary/config_file.h"

using namespace tidemark;

namespace {

// The settings that a text chooses, or nothing if it is refused.
std::optional<std::pair<Settings, std::optional<Acks>>> outcome(std::string_view text) {
  SettingChoices choices;
  std::vector<std::string> warnings;
  try {
    parse_config(text, "input", choices, warnings);
  } catch (const InputError& error) {
    fuzz::require(std::string_view(error.what()).starts_with("input:"), "errors name the place");
    return std::nullopt;
  }
  choices.brokers.reset();  // or it might be below the replication factor
  return std::pair(apply_choices({}, choices), choices.acks);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text = fuzz::as_text(data, size);
  const auto plain = outcome(text);
  if (!plain || text.find('\r') != std::string_view::npos) return 0;
  std::string from_windows = "\xEF\xBB\xBF";
  for (const char letter : text) from_windows.append(letter == '\n' ? "\r" : "").push_back(letter);
  fuzz::require(outcome(from_windows) == plain, "CRLF and a byte order mark change nothing");
  return 0;
}
