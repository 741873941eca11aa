#include "tidemark/spec/vocabulary/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "tidemark/spec/vocabulary/text.h"

namespace tidemark {
namespace {

template <auto member, int least, int most>
void read_number(SettingChoices& choices, std::string_view key, std::string_view value) {
  choices.*member = static_cast<int>(parse_integer(key, value, least, most));
}

void read_unclean(SettingChoices& choices, std::string_view key, std::string_view value) {
  const std::string word = lower_case(value);
  if (word != "true" && word != "false") {
    throw InputError(fmt::format("{} is '{:.80}'; give true or false", key, value));
  }
  choices.unclean_leader_election = word == "true";
}

void read_acks(SettingChoices& choices, std::string_view key, std::string_view value) {
  choices.acks = value == "-1" ? Acks::all : find_named<Acks>(lower_case(value));
  if (!choices.acks) throw InputError(fmt::format("{} is '{:.80}'; give 0, 1 or all", key, value));
}

struct Key {
  std::string_view id;
  void (*read)(SettingChoices&, std::string_view key, std::string_view value);
};

constexpr std::array<Key, 10> keys{{
    {"brokers", read_number<&SettingChoices::brokers, 1, brokers_max>},
    {"replication.factor", read_number<&SettingChoices::replication_factor, 1, brokers_max>},
    {"default.replication.factor",
     read_number<&SettingChoices::replication_factor, 1, brokers_max>},
    {"min.insync.replicas", read_number<&SettingChoices::min_insync_replicas, 1, 32767>},
    {"acks", read_acks},
    {"unclean.leader.election.enable", read_unclean},
    {"eligible.leader.replicas.version",
     read_number<&SettingChoices::eligible_leader_replicas, 0, 1>},
    {"replica.lag.time.max.ms",
     read_number<&SettingChoices::replica_lag_time_max_ms, 1, unlimited - 1>},
    {"replica.lag.max.messages",
     read_number<&SettingChoices::replica_lag_max_messages, 0, unlimited>},
    {"segment.batches", read_number<&SettingChoices::segment_batches, 0, 1000000>},
}};

}  // namespace

std::vector<std::string_view> setting_keys() {
  std::vector<std::string_view> ids;
  ids.reserve(keys.size());
  for (const Key& key : keys) ids.push_back(key.id);
  return ids;
}

void set_setting(SettingChoices& choices, std::string_view key, std::string_view value) {
  const auto* found = std::ranges::find(keys, trimmed(key), &Key::id);
  if (found == keys.end()) refuse_name("setting", key, setting_keys());
  found->read(choices, found->id, trimmed(value));
}

Settings apply_choices(Settings base, const SettingChoices& choices) {
  const auto take = [](auto& setting, const auto& choice) { setting = choice.value_or(setting); };
  const int spare_brokers = base.brokers - base.replication_factor;
  base.replication_factor = choices.replication_factor.value_or(
      std::min(base.replication_factor, choices.brokers.value_or(brokers_max)));
  base.brokers =
      choices.brokers.value_or(std::min(base.replication_factor + spare_brokers, brokers_max));
  take(base.min_insync_replicas, choices.min_insync_replicas);
  take(base.unclean_leader_election, choices.unclean_leader_election);
  take(base.eligible_leader_replicas, choices.eligible_leader_replicas);
  take(base.replica_lag_time_max_ms, choices.replica_lag_time_max_ms);
  take(base.replica_lag_max_messages, choices.replica_lag_max_messages);
  take(base.segment_batches, choices.segment_batches);
  if (base.replication_factor > base.brokers) {
    throw InputError(fmt::format("replication.factor is {}, but brokers is {}; raise brokers",
                                 base.replication_factor, base.brokers));
  }
  return base;
}

std::vector<std::pair<std::string_view, std::string>> setting_values(const Settings& settings) {
  return {
      {"brokers", std::to_string(settings.brokers)},
      {"replication.factor", std::to_string(settings.replication_factor)},
      {"min.insync.replicas", std::to_string(settings.min_insync_replicas)},
      {"unclean.leader.election.enable", settings.unclean_leader_election ? "true" : "false"},
      {"eligible.leader.replicas.version", settings.eligible_leader_replicas ? "1" : "0"},
      {"replica.lag.time.max.ms", std::to_string(settings.replica_lag_time_max_ms)},
      {"replica.lag.max.messages", std::to_string(settings.replica_lag_max_messages)},
      {"segment.batches", std::to_string(settings.segment_batches)},
  };
}

}  // namespace tidemark
