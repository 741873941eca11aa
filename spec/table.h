// The notation in which the specification is written.
//
// State is a set of total functions ("tables"). The same text runs in two domains: `Concrete`
// computes with integers, and the prover's `Symbolic` builds z3 terms. So the specification never
// branches on a value with `if`. It uses `choose`, `when` and `require`, which each domain
// provides.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace tidemark::spec {

// What a key or a value ranges over. The prover instantiates a variable only with terms of its
// kind.
enum Kind : std::uint8_t {
  flags,
  numbers,
  brokers,
  requests,
  replies,
  offsets,
  leader_epochs,
  partition_epochs,
  ranks,  // Positions in a list of brokers.
};
inline constexpr std::size_t kind_count = ranks + 1;

// How many keys of each kind a finite run has.
using Scope = std::array<int, kind_count>;

struct Signature {
  std::string name;
  Kind value;
  std::vector<Kind> keys;
};

template <class Domain>
using Value = typename Domain::Value;

// Every cell starts as zero, which is also false.
template <class Domain, Kind value_kind, Kind... key_kinds>
class Table {
  static constexpr std::size_t arity = sizeof...(key_kinds);

 public:
  // The cells whose keys begin with a given prefix.
  template <std::size_t length>
  struct Cells {
    Domain& domain;
    std::size_t table;
    std::array<Value<Domain>, length> prefix;

    // NOLINTNEXTLINE(misc-unconventional-assign-operator): a write to the table has no result.
    void operator=(const Value<Domain>& value) {
      fill([&](const auto&...) { return value; });
    }
    // `value` takes the remaining keys. Of this table it may read only the cell being written.
    template <class Function>
    void fill(Function value) {
      domain.template write<arity>(table, prefix, value);
    }
    // The same for a last key in [from, to).
    template <class Function>
    void fill(const Value<Domain>& from, const Value<Domain>& to, Function value) {
      static_assert(length + 1 == arity);
      domain.write_range(table, prefix, from, to, value);
    }
  };

  Table(Domain* domain, const char* name)
      : domain_(*domain), table_(domain->declare({name, value_kind, {key_kinds...}})) {}

  template <class... Keys>
  Value<Domain> operator()(const Keys&... keys) const {
    static_assert(sizeof...(keys) == arity);
    return domain_.read(table_, std::array<Value<Domain>, arity>{keys...});
  }

  template <class... Keys>
  Cells<sizeof...(Keys)> at(const Keys&... keys) {
    return {domain_, table_, {keys...}};
  }

 private:
  Domain& domain_;
  std::size_t table_;
};

// for_all<brokers, offsets>(s, [&](auto broker, auto offset) { ... })
template <Kind first, Kind... rest, class Domain, class Body>
Value<Domain> for_all(const Domain& domain, const Body& body) {
  return domain.quantify(first, [&](const Value<Domain>& key) -> Value<Domain> {
    if constexpr (sizeof...(rest) == 0) {
      return body(key);
    } else {
      return for_all<rest...>(domain, [&](const auto&... keys) { return body(key, keys...); });
    }
  });
}

// The operators of the concrete domain. The symbolic ones are found through their arguments.
inline bool implies(bool premise, bool conclusion) { return !premise || conclusion; }
inline int choose(bool condition, int then, int otherwise) { return condition ? then : otherwise; }

template <class Number>
Number least(const Number& a, const Number& b) {
  return choose(a < b, a, b);
}
template <class Number>
Number greatest(const Number& a, const Number& b) {
  return choose(a < b, b, a);
}
// Whether 0 <= index < end.
template <class Number>
auto below(const Number& index, const Number& end) {
  return index >= 0 && index < end;
}

}  // namespace tidemark::spec
