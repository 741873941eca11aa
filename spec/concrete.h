// The domain that executes the specification on integers. Tables grow as they are written.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <tuple>

#include "tidemark/spec/table.h"

namespace tidemark::spec {

// Thrown by a step whose guard is false, before it has changed anything.
struct NotEnabled {
  const char* requirement;
};

class Concrete {
 public:
  using Value = int;

  // A set of brokers as a list.
  struct Listing {
    int size = 0;
    std::vector<int> members;
    [[nodiscard]] int member(int rank) const { return below(rank, size) ? members[rank] : 0; }
    [[nodiscard]] int rank(int broker) const {
      return static_cast<int>(std::ranges::find(members, broker) - members.begin());
    }
  };

  // What quantifiers range over. A write beyond it widens it.
  Scope scope{};
  // History costs far more than the protocol, and only lemmas read it.
  bool keeps_history = true;
  // Supplies the arguments of a step taken from the catalogue. A set is a mask of brokers.
  std::function<int(Kind kind, const char* name)> argument;
  std::function<int(const char* name)> set_argument;

  Concrete() = default;
  Concrete(const Concrete&) = delete;  // Tables refer to their domain.
  Concrete& operator=(const Concrete&) = delete;

  static void require(bool condition, const char* requirement) {
    if (!condition) throw NotEnabled{requirement};
  }
  template <class Effect>
  static void when(bool condition, const Effect& effect) {
    if (condition) effect();
  }
  template <class Effect>
  void record_history(const Effect& effect) const {
    if (keeps_history) effect();
  }

  [[nodiscard]] int any(Kind kind, const char* name) const { return argument(kind, name); }
  [[nodiscard]] auto any_set(const char* name) const {
    return [mask = set_argument(name)](int broker) { return ((mask >> broker) & 1) != 0; };
  }

  template <class Body>
  [[nodiscard]] bool quantify(Kind kind, const Body& body) const {
    for (int key = 0; key < scope[kind]; ++key) {
      if (!body(key)) return false;
    }
    return true;
  }

  template <class Set>
  [[nodiscard]] Listing list(const Set& contains) const {
    Listing listing;
    for (int broker = 0; broker < scope[brokers]; ++broker) {
      if (contains(broker)) listing.members.push_back(broker);
    }
    listing.size = static_cast<int>(listing.members.size());
    return listing;
  }

  std::size_t declare(Signature signature) {
    tables_.push_back({std::move(signature), {}});
    return tables_.size() - 1;
  }

  // Forced inline, or the linker may pick the copy from a file that is built unoptimised.
  template <std::size_t arity>
  [[nodiscard, gnu::always_inline]] int read(std::size_t table,
                                             const std::array<int, arity>& keys) const {
    const auto [plane, row, column] = padded(keys);
    const auto& cells = tables_[table].cells;
    if (plane >= cells.size() || row >= cells[plane].size()) return 0;
    return column < cells[plane][row].size() ? cells[plane][row][column] : 0;
  }

  template <std::size_t arity, std::size_t length, class Function>
  void write(std::size_t table, const std::array<int, length>& prefix, const Function& value) {
    if constexpr (length == arity) {
      store(table, prefix, value());
    } else {
      const int end = scope[tables_[table].signature.keys[length]];
      for (int key = 0; key < end; ++key) {
        write<arity>(table, extended(prefix, key),
                     [&](auto... rest) { return value(key, rest...); });
      }
    }
  }

  template <std::size_t length, class Function>
  void write_range(std::size_t table, const std::array<int, length>& prefix, int from, int to,
                   const Function& value) {
    for (int key = from; key < to; ++key) store(table, extended(prefix, key), value(key));
  }

  void store(std::size_t table, std::span<const int> keys, int value);

  // Makes every cell zero again, keeping the memory.
  void clear();

 private:
  struct Storage {
    Signature signature;
    std::vector<std::vector<std::vector<int>>> cells;
  };
  using Position = std::array<std::size_t, 3>;

  // A negative key becomes a huge one, and so reads as zero.
  template <class Keys>
  [[gnu::always_inline]] static Position padded(const Keys& keys) {
    const auto from_end = [&](std::size_t back) -> std::size_t {
      return keys.size() >= back ? keys[keys.size() - back] : 0;
    };
    return {from_end(3), from_end(2), from_end(1)};
  }

  template <std::size_t length>
  static std::array<int, length + 1> extended(const std::array<int, length>& prefix, int key) {
    return std::apply(
        [&](auto... keys) {
          return std::array<int, length + 1>{keys..., key};
        },
        prefix);
  }

  std::vector<Storage> tables_;
};

}  // namespace tidemark::spec
