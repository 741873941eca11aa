// One of a broker's `log.dirs`: which partitions it holds, and what its checkpoints say of them.
#pragma once

#include <memory>

#include "tidemark/analysis/audit/audit.h"

namespace tidemark::audit {

struct BrokerDirectory {
  std::string path;
  std::unique_ptr<impl::Directory> root;
  std::optional<int> node_id;
  std::vector<impl::TopicPartition> partitions;
  impl::PartitionOffsets high_watermarks;
  impl::PartitionOffsets log_start_offsets;
  impl::PartitionOffsets recovery_points;
  impl::PartitionOffsets cleaner_offsets;
};

// Adds a finding for each checkpoint that cannot be read. Throws InputError.
BrokerDirectory open_broker_directory(const std::string& path, std::vector<Finding>& findings);

// Empty if the partition's directory names none, as before Kafka 2.8.
std::string topic_id(const BrokerDirectory& broker, const impl::TopicPartition& partition);

// A checkpoint or the like. One that is absent reads as empty, as it does for Kafka.
impl::Result<std::string> read_small_file(impl::Directory& directory, std::string_view name);

// Bad content is a violation; a failure to read says nothing about the content.
Finding finding_for(const impl::Status& failure);

}  // namespace tidemark::audit
