#include "tidemark/spec/vocabulary/trace.h"

#include "fuzz.h"

using namespace tidemark;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Trace trace;
  try {
    trace = parse_trace(fuzz::as_text(data, size), "input");
  } catch (const InputError& error) {
    fuzz::require(std::string_view(error.what()).starts_with("input:"), "errors name the place");
    return 0;
  }
  const std::string printed = to_text(trace);
  const Trace again = parse_trace(printed, "printed");
  fuzz::require(again.steps == trace.steps && again.settings == trace.settings &&
                    again.protocol == trace.protocol && again.assumptions == trace.assumptions &&
                    again.properties == trace.properties,
                "a printed trace describes the same run");
  fuzz::require(to_text(again) == printed, "a printed trace prints as itself");
  return 0;
}
