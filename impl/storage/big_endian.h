// Fixed-width integers in the byte order of Kafka's files.
#pragma once

#include <endian.h>

#include <cstring>

namespace tidemark::impl {

// Converts either way between big-endian and the host's order.
template <typename T>
T swap_big_endian(T value) {
  if constexpr (sizeof(T) == 8) return static_cast<T>(htobe64(value));
  if constexpr (sizeof(T) == 4) return static_cast<T>(htobe32(value));
  if constexpr (sizeof(T) == 2) return static_cast<T>(htobe16(value));
  return value;
}

template <typename T>
T load_big_endian(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return swap_big_endian(value);
}

template <typename T>
void store_big_endian(char* to, T value) {
  value = swap_big_endian(value);
  std::memcpy(to, &value, sizeof value);
}

}  // namespace tidemark::impl
