#include "tidemark/spec/prover/symbolic.h"

#include <fmt/core.h>

#include <unordered_map>

namespace tidemark::spec {
namespace {

struct Declared {
  z3::func_decl function;  // Keeps the id from being reused.
  Signature signature;
};

std::unordered_map<unsigned, Declared>& declared() {
  static auto& functions = *new std::unordered_map<unsigned, Declared>;
  return functions;
}

Term zero(Kind kind) {
  if (kind == flags) return false;
  if (sort_of(kind).is_int()) return 0;
  return declare_function({"some." + sort_of(kind).name().str(), kind, {}})();
}

}  // namespace

z3::context& context() {
  static auto& instance = *new z3::context;  // Never destroyed: terms in other statics need it.
  return instance;
}

z3::sort sort_of(Kind kind) {
  switch (kind) {
    case flags:
      return context().bool_sort();
    case brokers:
      return context().uninterpreted_sort("Broker");
    case requests:
      return context().uninterpreted_sort("Request");
    case replies:
      return context().uninterpreted_sort("Reply");
    default:
      return context().int_sort();
  }
}

z3::func_decl declare_function(const Signature& signature) {
  z3::sort_vector domain(context());
  for (const Kind key : signature.keys) domain.push_back(sort_of(key));
  const auto function =
      context().function(signature.name.c_str(), domain, sort_of(signature.value));
  declared().try_emplace(function.id(), Declared{function, signature});
  return function;
}

const Signature* signature_of(const z3::func_decl& function) {
  const auto found = declared().find(function.id());
  return found == declared().end() ? nullptr : &found->second.signature;
}

Kind bound_kind(const z3::expr& quantifier) {
  const z3::symbol name(context(), Z3_get_quantifier_bound_name(context(), quantifier, 0));
  return static_cast<Kind>(name.str().back() - '0');
}

z3::expr body_at(const z3::expr& quantifier, const z3::expr& term) {
  z3::expr_vector terms(context());
  terms.push_back(term);
  return quantifier.body().substitute(terms);
}

z3::expr key_placeholder(Kind kind, std::size_t position) {
  return context().constant(fmt::format("key{}", position).c_str(), sort_of(kind));
}

Term operator+(const Term& a, const Term& b) { return a.expr() + b.expr(); }
Term operator-(const Term& a, const Term& b) { return a.expr() - b.expr(); }
Term operator<(const Term& a, const Term& b) { return a.expr() < b.expr(); }
Term operator<=(const Term& a, const Term& b) { return a.expr() <= b.expr(); }
Term operator>(const Term& a, const Term& b) { return b < a; }
Term operator>=(const Term& a, const Term& b) { return b <= a; }
Term operator==(const Term& a, const Term& b) { return a.expr() == b.expr(); }
Term operator!=(const Term& a, const Term& b) { return !(a == b); }

Term operator!(const Term& a) {
  if (a.expr().is_true() || a.expr().is_false()) return a.expr().is_false();
  return !a.expr();
}

Term operator&&(const Term& a, const Term& b) {
  if (a.expr().is_true() || b.expr().is_false()) return b;
  if (b.expr().is_true() || a.expr().is_false()) return a;
  return a.expr() && b.expr();
}

Term operator||(const Term& a, const Term& b) {
  if (a.expr().is_false() || b.expr().is_true()) return b;
  if (b.expr().is_false() || a.expr().is_true()) return a;
  return a.expr() || b.expr();
}

Term implies(const Term& premise, const Term& conclusion) { return !premise || conclusion; }

Term choose(const Term& condition, const Term& then, const Term& otherwise) {
  if (condition.expr().is_true() || z3::eq(then.expr(), otherwise.expr())) return then;
  if (condition.expr().is_false()) return otherwise;
  return z3::ite(condition.expr(), then.expr(), otherwise.expr());
}

void Symbolic::reset(const std::string& label) {
  label_ = label;
  listings_ = 0;
  requirements.clear();
  listings_complete.clear();
  arguments.clear();
  definitions_.clear();
}

void Symbolic::reset_to_any(const std::string& label) {
  reset(label);
  for (std::size_t table = 0; table < signatures_.size(); ++table) {
    Signature signature = signatures_[table];
    signature.name = label + "." + signature.name;
    z3::expr_vector keys(context());
    for (std::size_t i = 0; i < signature.keys.size(); ++i) keys.push_back(key(table, i).expr());
    definitions_.emplace_back(declare_function(signature)(keys));
  }
}

void Symbolic::reset_to_zero(const std::string& label) {
  reset(label);
  for (const Signature& signature : signatures_) definitions_.push_back(zero(signature.value));
}

void Symbolic::require(const Term& condition, const char* /*requirement*/) {
  requirements.push_back(implies(condition_, condition).expr());
}

void Symbolic::when(const Term& condition, const std::function<void()>& effect) {
  const Term outer = std::exchange(condition_, condition_ && condition);
  effect();
  condition_ = outer;
}

Term Symbolic::any(Kind kind, const char* name) {
  arguments.emplace_back(name, declare_function({label_ + ".step." + name, kind, {}}));
  return arguments.back().second();
}

Symbolic::Set Symbolic::any_set(const char* name) {
  const auto set = declare_function({label_ + ".step." + name, flags, {brokers}});
  arguments.emplace_back(name, set);
  return [set](const Term& broker) { return set(broker.expr()); };
}

Term Symbolic::quantify(Kind kind, const Set& body) const {
  // Naming by depth makes a formula that a step leaves alone the identical term afterwards.
  const auto name = fmt::format("bound{}.{}", depth_++, static_cast<int>(kind));
  const z3::expr variable = context().constant(name.c_str(), sort_of(kind));
  const Term formula = body(variable);
  --depth_;
  return z3::forall(variable, formula.expr());
}

// Every finite set has a listing, so assuming one excludes no behaviour.
Symbolic::Listing Symbolic::list(const Set& contains) {
  const auto name = fmt::format("{}.list{}.", label_, listings_++);
  const auto member = declare_function({name + "member", brokers, {ranks}});
  const auto rank = declare_function({name + "rank", ranks, {brokers}});
  Listing listing{declare_function({name + "size", ranks, {}})(),
                  [member](const Term& index) { return member(index.expr()); },
                  [rank](const Term& broker) { return rank(broker.expr()); }};
  requirements.push_back(quantify(ranks, [&](const Term& index) {
                           const Term broker = listing.member(index);
                           return implies(below(index, listing.size),
                                          contains(broker) && listing.rank(broker) == index);
                         }).expr());
  listings_complete.push_back(quantify(brokers, [&](const Term& broker) {
                                const Term index = listing.rank(broker);
                                return implies(
                                    contains(broker),
                                    below(index, listing.size) && listing.member(index) == broker);
                              }).expr());
  return listing;
}

std::size_t Symbolic::declare(Signature signature) {
  signatures_.push_back(std::move(signature));
  return signatures_.size() - 1;
}

Term Symbolic::key(std::size_t table, std::size_t position) const {
  return key_placeholder(signatures_[table].keys[position], position);
}

Term Symbolic::read(std::size_t table, std::span<const Term> keys) const {
  z3::expr_vector placeholders(context());
  z3::expr_vector terms(context());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    placeholders.push_back(key(table, i).expr());
    terms.push_back(keys[i].expr());
  }
  z3::expr definition = definitions_[table].expr();
  return definition.substitute(placeholders, terms);
}

void Symbolic::write_range(std::size_t table, std::span<const Term> prefix, const Term& from,
                           const Term& to, const Set& value) {
  const Term last = key(table, prefix.size());
  overwrite(table, prefix, from <= last && last < to, value(last));
}

void Symbolic::overwrite(std::size_t table, std::span<const Term> prefix, Term where,
                         const Term& value) {
  for (std::size_t i = 0; i < prefix.size(); ++i) where = where && key(table, i) == prefix[i];
  definitions_[table] = choose(condition_ && where, value, definitions_[table]);
}

}  // namespace tidemark::spec
