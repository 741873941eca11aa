// The domain that turns the specification into z3 terms.
//
// A table starts as an uninterpreted function, and a write wraps it in an if-then-else. Brokers and
// message slots are uninterpreted sorts and all else is an integer, so nothing is bounded.
#pragma once

#include <z3++.h>

#include <functional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "tidemark/spec/table.h"

namespace tidemark::spec {

// One for the process, so that equal terms are identical. Not thread-safe.
z3::context& context();

z3::sort sort_of(Kind kind);
z3::func_decl declare_function(const Signature& signature);
// Null unless `declare_function` made it.
const Signature* signature_of(const z3::func_decl& function);
// For a quantifier made by `Symbolic`: what it ranges over, and its body with a term put in.
Kind bound_kind(const z3::expr& quantifier);
z3::expr body_at(const z3::expr& quantifier, const z3::expr& term);

// What stands for a key in a table's definition.
z3::expr key_placeholder(Kind kind, std::size_t position);

// A z3 term that mixes with C++ literals, and has no conversion to bool for an `if` to misuse.
class Term {
 public:
  Term(z3::expr expr) : expr_(std::move(expr)) {}         // NOLINT(google-explicit-constructor)
  Term(int number) : expr_(context().int_val(number)) {}  // NOLINT(google-explicit-constructor)
  Term(bool flag) : expr_(context().bool_val(flag)) {}    // NOLINT(google-explicit-constructor)
  [[nodiscard]] const z3::expr& expr() const { return expr_; }

 private:
  z3::expr expr_;
};

Term operator+(const Term& a, const Term& b);
Term operator-(const Term& a, const Term& b);
Term operator<(const Term& a, const Term& b);
Term operator<=(const Term& a, const Term& b);
Term operator>(const Term& a, const Term& b);
Term operator>=(const Term& a, const Term& b);
Term operator==(const Term& a, const Term& b);
Term operator!=(const Term& a, const Term& b);
Term operator!(const Term& a);
Term operator&&(const Term& a, const Term& b);
Term operator||(const Term& a, const Term& b);
Term implies(const Term& premise, const Term& conclusion);
Term choose(const Term& condition, const Term& then, const Term& otherwise);

class Symbolic {
 public:
  using Value = Term;
  using Set = std::function<Term(const Term&)>;

  struct Listing {
    Term size;
    Set member;
    Set rank;
  };

  // What the steps taken since the last reset require.
  std::vector<z3::expr> requirements;
  // That each listing leaves nobody out. Proofs do without it, but examples must respect it.
  std::vector<z3::expr> listings_complete;
  // The constants and sets that stand for those steps' arguments, by name.
  std::vector<std::pair<std::string, z3::func_decl>> arguments;

  Symbolic() = default;
  Symbolic(const Symbolic&) = delete;  // Tables refer to their domain.
  Symbolic& operator=(const Symbolic&) = delete;

  // Makes the state arbitrary, or all zero. The label sets its symbols apart from other states'.
  void reset_to_any(const std::string& label);
  void reset_to_zero(const std::string& label);

  void require(const Term& condition, const char* requirement);
  void when(const Term& condition, const std::function<void()>& effect);
  static void record_history(const std::function<void()>& effect) { effect(); }
  Term any(Kind kind, const char* name);
  Set any_set(const char* name);
  Term quantify(Kind kind, const Set& body) const;
  Listing list(const Set& contains);

  std::size_t declare(Signature signature);
  [[nodiscard]] const std::vector<Term>& definitions() const { return definitions_; }
  [[nodiscard]] Term read(std::size_t table, std::span<const Term> keys) const;

  template <std::size_t arity, std::size_t length, class Function>
  void write(std::size_t table, const std::array<Term, length>& prefix, const Function& value) {
    [&]<std::size_t... rest>(std::index_sequence<rest...>) {
      overwrite(table, prefix, true, value(key(table, length + rest)...));
    }
    (std::make_index_sequence<arity - length>());
  }

  void write_range(std::size_t table, std::span<const Term> prefix, const Term& from,
                   const Term& to, const Set& value);

 private:
  [[nodiscard]] Term key(std::size_t table, std::size_t position) const;
  void overwrite(std::size_t table, std::span<const Term> prefix, Term where, const Term& value);
  void reset(const std::string& label);

  std::vector<Signature> signatures_;
  std::vector<Term> definitions_;
  std::string label_;
  Term condition_ = true;
  int listings_ = 0;
  mutable int depth_ = 0;
};

}  // namespace tidemark::spec
