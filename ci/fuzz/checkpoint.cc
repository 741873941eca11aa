#include "tidemark/impl/storage/checkpoint.h"

#include "fuzz.h"

using namespace tidemark;
using namespace tidemark::impl;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text = fuzz::as_text(data, size);
  if (auto epochs = parse_epoch_checkpoint(text, "input"); epochs.ok()) {
    auto again = parse_epoch_checkpoint(format_epoch_checkpoint(*epochs), "printed");
    fuzz::require(again.ok() && *again == *epochs, "epochs survive printing");
  }
  if (auto offsets = parse_offset_checkpoint(text, "input"); offsets.ok()) {
    auto again = parse_offset_checkpoint(format_offset_checkpoint(*offsets), "printed");
    fuzz::require(again.ok() && *again == *offsets, "offsets survive printing");
  }
  const BrokerEpoch epoch = parse_clean_shutdown_marker(text);
  fuzz::require(parse_clean_shutdown_marker(format_clean_shutdown_marker(epoch)) == epoch,
                "the marker survives printing");
  return 0;
}
