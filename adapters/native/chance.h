// The adapter's own choices. They follow from the state that they are made in, so a schedule still
// decides its run.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace tidemark::native {

class Chance {
 public:
  Chance() = default;
  explicit Chance(std::initializer_list<int> state) {
    for (const int part : state) word_ = (word_ + static_cast<std::uint32_t>(part)) * multiplier;
  }

  int below(std::int64_t limit) {
    word_ = ((word_ ^ (word_ >> 29)) + 1) * multiplier;
    return static_cast<int>(((word_ >> 32) * static_cast<std::uint64_t>(limit)) >> 32);
  }
  int between(int least, int most) { return least + below(most - least + 1); }
  bool one_in(int odds) { return below(odds) == 0; }
  const auto& among(const auto& items) { return std::begin(items)[below(std::ssize(items))]; }
  template <typename T>
  T one_of(std::initializer_list<T> items) {
    return among(items);
  }

 private:
  static constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;
  std::uint64_t word_ = 1;
};

}  // namespace tidemark::native
