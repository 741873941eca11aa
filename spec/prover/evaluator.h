// Evaluates a formula in one z3 model at very many values of its variables, far faster than z3
// does. It only picks instances, so a mistake here cannot make a proof unsound.
#pragma once

#include <z3++.h>

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace tidemark::spec {

// A model in which every value is an integer.
class Interpretation {
 public:
  using Keys = std::array<std::int64_t, 3>;
  struct Function {
    std::vector<std::pair<Keys, std::int64_t>> entries;
    std::int64_t otherwise = 0;
  };

  explicit Interpretation(const z3::model& model) : model_(model) {}
  std::int64_t value_of(const z3::expr& ground_term);
  const Function& function(const z3::func_decl& declaration);

 private:
  std::int64_t number(const z3::expr& value);

  z3::model model_;
  std::unordered_map<unsigned, Function> functions_;
  std::vector<z3::expr> elements_;  // Of the uninterpreted sorts, numbered as they are met.
};

class Evaluator {
 public:
  Evaluator(const z3::expr& formula, const z3::expr_vector& variables);
  // The interpretation must outlive the calls to `holds`.
  void bind(Interpretation& interpretation);
  [[nodiscard]] bool holds(std::span<const std::int64_t> values) const;

 private:
  struct Node {
    z3::expr term;
    Z3_decl_kind operation;
    std::vector<std::size_t> operands;
    int variable = -1;
    bool ground = true;
    std::int64_t constant = 0;
    const Interpretation::Function* function = nullptr;
  };

  std::size_t compile(const z3::expr& term, std::unordered_map<unsigned, std::size_t>& compiled);
  [[nodiscard]] std::int64_t evaluate(std::size_t index,
                                      std::span<const std::int64_t> values) const;

  std::vector<Node> nodes_;
  std::size_t root_;
};

}  // namespace tidemark::spec
