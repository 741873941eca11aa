// Turns a solution in a small scope into something to read, by running it on the concrete domain.
// That also checks the symbolic domain: an example that does not replay is our own bug, and throws.
#pragma once

#include <string>
#include <vector>

#include "tidemark/spec/prover/obligations.h"
#include "tidemark/spec/prover/proof.h"
#include "tidemark/spec/prover/small_scope.h"

namespace tidemark::spec {

// `before` is the tables of a state that must satisfy every lemma, or empty if the first step is
// the boot. `broken` is the lemma or theorem that must be false at the end.
Example replay_solution(SmallScope& solution, const Guards& guards,
                        const std::vector<z3::func_decl>& before,
                        const std::vector<const Transition*>& steps, std::string_view broken);

}  // namespace tidemark::spec
