#include "tidemark/properties/explore/fingerprint_set.h"

#include <algorithm>

namespace tidemark::exploring {
namespace {

// The slot that holds the fingerprint, or else the free one where it belongs.
std::uint64_t& slot_for(std::vector<std::uint64_t>& slots, std::uint64_t fingerprint) {
  const std::size_t mask = slots.size() - 1;
  std::size_t index = fingerprint & mask;
  while (slots[index] != 0 && slots[index] != fingerprint) index = (index + 1) & mask;
  return slots[index];
}

}  // namespace

FingerprintSet::FingerprintSet() {
  for (Table& table : tables_) grow(table);
}

void FingerprintSet::prefetch(std::uint64_t fingerprint) const {
  const std::vector<std::uint64_t>& slots = tables_[table_of(fingerprint)].slots;
  __builtin_prefetch(&slots[fingerprint & (slots.size() - 1)]);
}

bool FingerprintSet::insert(std::uint64_t fingerprint) {
  const std::uint64_t stored = std::max<std::uint64_t>(fingerprint, 1);
  Table& table = tables_[table_of(stored)];
  std::uint64_t& slot = slot_for(table.slots, stored);
  if (slot == stored) return false;
  slot = stored;
  if (++table.used * 4 > table.slots.size() * 3) grow(table);
  return true;
}

void FingerprintSet::grow(Table& table) {
  std::vector<std::uint64_t> larger(std::max<std::size_t>(table.slots.size() * 2, 8));
  for (const std::uint64_t fingerprint : table.slots) {
    if (fingerprint != 0) slot_for(larger, fingerprint) = fingerprint;
  }
  bytes_ += (larger.size() - table.slots.size()) * sizeof(std::uint64_t);
  table.slots = std::move(larger);
}

}  // namespace tidemark::exploring
