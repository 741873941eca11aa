#include "tidemark/analysis/audit/audit.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <chrono>
#include <map>

#include "tidemark/analysis/audit/partition.h"
#include "tidemark/impl/storage/log_directory.h"

namespace tidemark::audit {
namespace {

using Holders = std::vector<const BrokerDirectory*>;

// A directory would agree with itself, and pass for two replicas.
void refuse_repeats(const std::vector<std::string>& paths) {
  std::map<std::pair<dev_t, ino_t>, std::string> seen;
  for (const std::string& path : paths) {
    struct stat attributes {};
    if (::stat(path.c_str(), &attributes) != 0) continue;
    const auto [known, is_new] = seen.try_emplace({attributes.st_dev, attributes.st_ino}, path);
    if (!is_new)
      throw InputError(
          fmt::format("{} and {} are the same directory; give it once", known->second, path));
  }
}

// A topic that was deleted and made again shares only its name with what a stopped broker holds.
std::vector<Holders> by_topic_id(const impl::TopicPartition& partition, const Holders& holders) {
  std::map<std::string, Holders> groups;
  for (const BrokerDirectory* broker : holders)
    groups[topic_id(*broker, partition)].push_back(broker);
  if (groups.size() - groups.count("") <= 1) return {holders};
  std::vector<Holders> apart;
  for (auto& [id, group] : groups) apart.push_back(std::move(group));
  return apart;
}

}  // namespace

std::span<const Name> names_of(Check) {
  static constexpr std::array<Name, 4> all{{
      {"data-intact",
       "Every batch matches its checksum, what was synced is whole, and checkpoints parse"},
      {"offset-order", "Offsets rise and epochs never fall along a log"},
      {"log-matching", "Two replicas with the same epoch at an offset hold the same batch there"},
      {"committed-stable",
       "Replicas agree below their HWs, and the newest makes none truncate below its HW"},
  }};
  return all;
}

std::span<const Name> names_of(Severity) {
  static constexpr std::array<Name, 3> all{{{"note"}, {"unchecked"}, {"violation"}}};
  return all;
}

Result audit_directories(const std::vector<std::string>& paths) {
  const auto started = std::chrono::steady_clock::now();
  refuse_repeats(paths);
  Result result;
  std::vector<BrokerDirectory> brokers;
  for (const std::string& path : paths)
    brokers.push_back(open_broker_directory(path, result.findings));
  std::map<impl::TopicPartition, Holders> holders;
  for (const BrokerDirectory& broker : brokers) {
    for (const impl::TopicPartition& partition : broker.partitions)
      holders[partition].push_back(&broker);
  }

  for (const auto& [id, all] : holders) {
    const std::vector<Holders> groups = by_topic_id(id, all);
    if (groups.size() > 1) {
      result.findings.push_back(
          {.check = Check::log_matching,
           .message = fmt::format(
               "{} has {} different topic ids; only replicas with the same one are compared",
               impl::partition_directory_name(id), groups.size())});
    }
    for (const Holders& group : groups) {
      result.partitions.push_back(audit_partition(id, group));
      for (const Replica& replica : result.partitions.back().replicas)
        result.bytes += replica.bytes;
    }
  }
  if (result.partitions.empty()) {
    result.findings.push_back(
        {.severity = Severity::unchecked, .message = "the directories hold no partition"});
  }
  result.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  return result;
}

}  // namespace tidemark::audit
