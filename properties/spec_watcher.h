// The property refines-spec, as the runner uses it. refinement/ does the work.
#pragma once

#include "tidemark/properties/run.h"

namespace tidemark {

// Whether refines-spec is all that is asked of the model. Then every run is followed.
bool wants_only_refinement(Properties wanted);

// `wanted`, less refines-spec if the proved specification does not cover the rules: it would fail
// at the first use of a faulty rule, and hide the loss that follows. Asked for alone, it stays.
Properties properties_for_rules(Properties wanted, const Rules& rules);

std::unique_ptr<StepWatcher> make_spec_watcher();

}  // namespace tidemark
