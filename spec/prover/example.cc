#include "tidemark/spec/prover/example.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "tidemark/spec/catalogue.h"
#include "tidemark/spec/concrete.h"
#include "tidemark/spec/describe.h"
#include "tidemark/spec/lemmas.h"
#include "tidemark/spec/theorems.h"

namespace tidemark::spec {
namespace {

// Returns the step as text.
std::string take(State<Concrete>& state, SmallScope& solution, const Transition& step) {
  std::string text(step.name);
  std::map<std::string, int> arguments;
  for (const auto& [name, symbol] : step.arguments) {
    int& value = arguments[name];
    for (const std::vector<int>& keys : solution.keys_of(symbol)) {
      value += solution.value(symbol, keys) * (keys.empty() ? 1 : 1 << keys[0]);
    }
  }
  const std::map<std::string, z3::func_decl> by_name(step.arguments.begin(), step.arguments.end());
  for (const auto& [name, symbol] : by_name) {
    text += fmt::format(" {}={}", name,
                        symbol.is_const() ? value_text(signature_of(symbol)->value, arguments[name])
                                          : brokers_text(arguments[name]));
  }
  state.argument = [&](Kind, const char* name) { return arguments.at(name); };
  state.set_argument = [&](const char* name) { return arguments.at(name); };

  auto steps = open_steps<Concrete>(state.guards);
  steps.push_back(open_boot<Concrete>());
  try {
    std::ranges::find(steps, step.name, &OpenStep<Concrete>::name)->take(state);
  } catch (const NotEnabled& refusal) {
    throw std::logic_error(fmt::format("z3's step {} needs: {}", text, refusal.requirement));
  }
  return text;
}

bool holds(const State<Concrete>& state, std::string_view name) {
  Statements<Concrete> statements = lemmas<Concrete>();
  for (const auto& theorem : theorems<Concrete>()) statements.push_back(theorem);
  return std::ranges::find(statements, name, &Statement<Concrete>::name)->holds(state) != 0;
}

}  // namespace

Example replay_solution(SmallScope& solution, const Guards& guards,
                        const std::vector<z3::func_decl>& before,
                        const std::vector<const Transition*>& steps, std::string_view broken) {
  State<Concrete> state;
  state.guards = guards;
  state.scope = solution.scope();
  for (std::size_t table = 0; table < before.size(); ++table) {
    for (const std::vector<int>& keys : solution.keys_of(before[table])) {
      state.store(table, keys, solution.value(before[table], keys));
    }
  }
  Example example;
  if (!before.empty()) {
    example.before = describe(state);
    for (const auto& lemma : lemmas<Concrete>()) {
      if (lemma.holds(state) != 0) continue;
      throw std::logic_error(fmt::format("z3's example starts with {} broken", lemma.name));
    }
  }
  for (const Transition* step : steps) example.steps.push_back(take(state, solution, *step));
  example.after = describe(state);
  if (holds(state, broken)) {
    throw std::logic_error(fmt::format("z3's example does not break {}", broken));
  }
  return example;
}

}  // namespace tidemark::spec
