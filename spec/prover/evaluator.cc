#include "tidemark/spec/prover/evaluator.h"

#include <algorithm>
#include <stdexcept>

namespace tidemark::spec {

std::int64_t Interpretation::number(const z3::expr& value) {
  if (value.is_bool()) return value.is_true() ? 1 : 0;
  if (std::int64_t integer = 0; value.is_numeral_i64(integer)) return integer;
  const auto known =
      std::ranges::find_if(elements_, [&](const z3::expr& other) { return z3::eq(other, value); });
  const auto index = known - elements_.begin();
  if (known == elements_.end()) elements_.push_back(value);
  return index;
}

std::int64_t Interpretation::value_of(const z3::expr& ground_term) {
  return number(model_.eval(ground_term, true));
}

const Interpretation::Function& Interpretation::function(const z3::func_decl& declaration) {
  const auto [position, is_new] = functions_.try_emplace(declaration.id());
  Function& function = position->second;
  if (!is_new || !model_.has_interp(declaration)) return function;
  const z3::func_interp table = model_.get_func_interp(declaration);
  for (unsigned i = 0; i < table.num_entries(); ++i) {
    const z3::func_entry entry = table.entry(i);
    Keys keys{};
    for (unsigned k = 0; k < entry.num_args(); ++k) keys.at(k) = number(entry.arg(k));
    function.entries.emplace_back(keys, number(entry.value()));
  }
  function.otherwise = number(table.else_value());
  return function;
}

Evaluator::Evaluator(const z3::expr& formula, const z3::expr_vector& variables) {
  std::unordered_map<unsigned, std::size_t> compiled;
  for (const z3::expr& variable : variables) {
    compiled[variable.id()] = nodes_.size();
    nodes_.push_back({variable, Z3_OP_UNINTERPRETED, {}, static_cast<int>(nodes_.size()), false});
  }
  root_ = compile(formula, compiled);
}

std::size_t Evaluator::compile(const z3::expr& term,
                               std::unordered_map<unsigned, std::size_t>& compiled) {
  if (const auto found = compiled.find(term.id()); found != compiled.end()) return found->second;
  Node node{term, term.decl().decl_kind(), {}};
  for (unsigned i = 0; i < term.num_args(); ++i) {
    node.operands.push_back(compile(term.arg(i), compiled));
    node.ground = node.ground && nodes_[node.operands.back()].ground;
  }
  nodes_.push_back(std::move(node));
  return compiled[term.id()] = nodes_.size() - 1;
}

void Evaluator::bind(Interpretation& interpretation) {
  for (Node& node : nodes_) {
    if (node.ground) {
      node.constant = interpretation.value_of(node.term);
    } else if (node.operation == Z3_OP_UNINTERPRETED && node.variable < 0) {
      node.function = &interpretation.function(node.term.decl());
    }
  }
}

bool Evaluator::holds(std::span<const std::int64_t> values) const {
  return evaluate(root_, values) != 0;
}

std::int64_t Evaluator::evaluate(std::size_t index, std::span<const std::int64_t> values) const {
  const Node& node = nodes_[index];
  if (node.ground) return node.constant;
  if (node.variable >= 0) return values[node.variable];
  const auto operand = [&](std::size_t i) { return evaluate(node.operands[i], values); };
  const auto is_true = [&](std::size_t other) { return evaluate(other, values) != 0; };
  switch (node.operation) {
    case Z3_OP_AND:
      return std::ranges::all_of(node.operands, is_true);
    case Z3_OP_OR:
      return std::ranges::any_of(node.operands, is_true);
    case Z3_OP_NOT:
      return operand(0) == 0;
    case Z3_OP_ITE:
      return operand(operand(0) != 0 ? 1 : 2);
    case Z3_OP_EQ:
      return operand(0) == operand(1);
    case Z3_OP_LT:
      return operand(0) < operand(1);
    case Z3_OP_LE:
      return operand(0) <= operand(1);
    case Z3_OP_ADD:
      return operand(0) + operand(1);
    case Z3_OP_SUB:
      return operand(0) - operand(1);
    case Z3_OP_UNINTERPRETED: {
      Interpretation::Keys keys{};
      for (std::size_t i = 0; i < node.operands.size(); ++i) keys[i] = operand(i);
      for (const auto& [entry, value] : node.function->entries) {
        if (entry[0] == keys[0] && entry[1] == keys[1] && entry[2] == keys[2]) return value;
      }
      return node.function->otherwise;
    }
    default:
      throw std::logic_error("the specification uses an unknown operator: " +
                             node.term.to_string());
  }
}

}  // namespace tidemark::spec
