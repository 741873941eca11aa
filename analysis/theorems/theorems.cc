#include "tidemark/analysis/theorems/theorems.h"

#include <algorithm>

namespace tidemark {
namespace {

constexpr std::uint64_t runs_default = 200'000;
constexpr std::uint64_t runs_from_a_failure = 3'000;

// The properties that theorems state, in the order in which a run tends to break them.
constexpr std::array search_order{Property::quorum_superset, Property::candidate_completeness,
                                  Property::acked_durable,   Property::committed_stable,
                                  Property::min_copies,      Property::log_matching,
                                  Property::offset_order,    Property::one_leader_per_epoch};

spec::Variant variant_of(const ProtocolProof& proof) {
  return spec::variant_of(proof.protocol.rules, proof.unclean_elections);
}

std::optional<Failure> first_failure(const Campaign& campaign, Tally& searched) {
  CampaignResult result = run_campaign(campaign);
  searched += result.tally;
  if (result.failures.empty()) return std::nullopt;
  return std::move(result.failures.front());
}

// One broken promise is often a few steps from the next, so first search on from those in hand.
std::optional<Failure> seek(const Campaign& campaign, ProtocolProof& proof) {
  for (const Theorem& other : proof.theorems) {
    if (!other.refutation) continue;
    Campaign onward = campaign;
    onward.prefix = other.refutation->playback.trace;
    onward.runs = std::min(campaign.runs.value_or(runs_from_a_failure), runs_from_a_failure);
    if (auto failure = first_failure(onward, proof.searched)) return failure;
  }
  return first_failure(campaign, proof.searched);
}

}  // namespace

std::span<const Name> names_of(TheoremStatus) {
  static constexpr auto all = std::to_array<Name>({
      {"proved", "z3 has shown it by induction"},
      {"refuted", "A trace breaks it"},
      {"unknown", "Neither proved nor refuted"},
  });
  return all;
}

Verdict ProtocolProof::verdict() const {
  const auto some = [&](TheoremStatus status) {
    return std::ranges::find(theorems, status, &Theorem::status) != theorems.end();
  };
  if (some(TheoremStatus::refuted)) return Verdict::violation;
  return some(TheoremStatus::undecided) ? Verdict::inconclusive : Verdict::pass;
}

TheoremStatus ProtocolProof::status_of(std::string_view theorem) const {
  const auto found = std::ranges::find(theorems, theorem, &Theorem::name);
  return found == theorems.end() ? TheoremStatus::undecided : found->status;
}

ProtocolProof prove_protocol(const Protocol& protocol, bool unclean_elections,
                             const spec::ProofOptions& options) {
  ProtocolProof proof{protocol, unclean_elections};
  const spec::Variant variant = variant_of(proof);
  proof.inexpressible = variant.inexpressible;
  if (variant.inexpressible.empty()) {
    proof.induction = spec::prove(variant.guards, options);
    proof.vacuous_steps = spec::vacuous_steps(variant.guards, options.seed);
  } else {
    proof.induction.theorems = spec::stated_theorems();
  }
  for (const spec::TheoremResult& theorem : proof.induction.theorems) {
    const bool proved = theorem.proved && proof.vacuous_steps.empty();
    proof.theorems.push_back(
        {theorem.name, theorem.meaning, proved ? TheoremStatus::proved : TheoremStatus::undecided});
  }
  return proof;
}

void refute_unproved(ProtocolProof& proof, Campaign search) {
  if (proof.induction.open.empty()) return;
  proof.counterexample = spec::counterexample_to_induction(
      variant_of(proof).guards, proof.induction.open, static_cast<unsigned>(search.seed));

  search.protocol = proof.protocol;
  search.settings.unclean_leader_election = proof.unclean_elections;
  search.faults[Fault::unclean_election] = 0;
  search.assumptions = default_assumptions;
  if (proof.unclean_elections) search.assumptions.erase(Assumption::clean_elections);
  if (!search.runs && !search.seconds) search.runs = runs_default;
  for (const Property property : search_order) {
    const auto theorem = std::ranges::find(proof.theorems, name(property), &Theorem::name);
    if (theorem->status == TheoremStatus::proved) continue;
    search.properties = {property};
    theorem->refutation = seek(search, proof);
    if (theorem->refutation) theorem->status = TheoremStatus::refuted;
  }
}

}  // namespace tidemark
