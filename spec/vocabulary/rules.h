// A protocol is a set of named rules. rule_table.h declares them; model/ gives them meaning.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tidemark/spec/vocabulary/settings.h"

namespace tidemark {

// How a follower finds where its log parts from the leader's.
enum class Truncation : std::uint8_t { high_watermark, kip_101, kip_279, kip_595 };
std::span<const Name> names_of(Truncation);

// The default value is the `hardened` protocol.
struct Rules {
  Truncation truncation = Truncation::kip_595;
#define TIDEMARK_RULE(member, id, since, summary) bool member = true;
#include "tidemark/spec/vocabulary/rule_table.h"
#undef TIDEMARK_RULE

  bool operator==(const Rules&) const = default;
};

inline constexpr std::string_view default_preset = "hardened";

// A preset, and the rules that result once some of its rules have been changed.
struct Protocol {
  std::string preset{default_preset};
  Rules rules;

  bool operator==(const Protocol&) const = default;
};

std::span<const Name> preset_names();
std::span<const Name> rule_names();

// These throw InputError for an unknown name or value.
Protocol preset(std::string_view id);
void set_rule(Rules& rules, std::string_view id, std::string_view value);
void set_rule(Rules& rules, std::string_view assignment);  // ID=VALUE
std::string_view rule_value(const Rules& rules, std::string_view id);

// The assignments ID=VALUE that turn `from` into `to`.
std::vector<std::string> rule_changes(const Rules& from, const Rules& to);

// "hardened", or "hardened with kip-320=off".
std::string to_text(const Protocol& protocol);

// Whether the rules can work with eligible leader replicas, and the preset's release has them.
bool supports_elr(const Protocol& protocol);
// The settings of a new cluster of the preset's release.
Settings release_defaults(const Protocol& protocol);

// These throw InputError for a combination that cannot exist.
void check_possible(const Rules& rules);
void check_possible(const Protocol& protocol, const Settings& settings);

}  // namespace tidemark
