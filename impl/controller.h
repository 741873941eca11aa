// The controller's decisions about brokers and partitions. It does no I/O and keeps no time: the
// host tracks heartbeats, and stores and distributes the entries.
#pragma once

#include <functional>
#include <map>

#include "tidemark/impl/messages.h"
#include "tidemark/impl/metadata.h"
#include "tidemark/impl/partition_change.h"

namespace tidemark::impl {

struct RegistrationReply {
  ErrorCode error = ErrorCode::none;
  BrokerEpoch broker_epoch = unknown;
};

class Controller {
 public:
  // Gets at most one entry a call, and must make it durable before the call's reply is sent.
  using Publish = std::function<void(MetadataEntry)>;

  // For a new cluster.
  explicit Controller(Publish publish) : publish_(std::move(publish)) {}
  // Takes over from an earlier controller, given the sum of its entries. It publishes one itself.
  Controller(Publish publish, ClusterImage image);

  const ClusterImage& image() const { return image_; }

  // A new process starts fenced. Its predecessor must have been fenced first.
  RegistrationReply register_broker(BrokerId id, BrokerEpoch clean_shutdown_epoch);
  // These three need a registered broker.
  void unfence(BrokerId id);
  void fence(BrokerId id);
  // A broker that leads nothing is fenced at once. Otherwise it hands over its partitions, and the
  // host fences it when the other brokers have learnt of that.
  void begin_controlled_shutdown(BrokerId id);

  ErrorCode create_partition(const TopicPartition& name, const TopicConfig& config,
                             const BrokerList& replicas);
  AlterPartitionReply alter_partition(const AlterPartitionRequest& request);
  ErrorCode elect_preferred(const TopicPartition& name);
  // Whatever the topic's setting.
  ErrorCode elect_unclean(const TopicPartition& name);
  ErrorCode reassign(const TopicPartition& name, const BrokerList& replicas);
  ErrorCode cancel_reassignment(const TopicPartition& name);

 private:
  BrokerRegistration registration_of(BrokerId id) const;
  bool is_valid_assignment(const BrokerList& replicas) const;
  ErrorCode check_proposal(const AlterPartitionRequest& request, const PartitionState& current,
                           const BrokerList& isr);

  // `change_for` gives the change, if any, that the new registration brings to a partition.
  template <typename ChangeFor>
  void update_broker(const BrokerRegistration& registration, ChangeFor change_for);
  void deactivate(const BrokerRegistration& registration);
  // Says whether anything changed.
  bool update_partition(const PartitionState& current, PartitionChange change);
  void commit(MetadataEntry entry);

  Publish publish_;
  ClusterImage image_;
  // The highest proposal refused as ineligible since each partition last changed.
  std::map<TopicPartition, uint64_t> refused_sequences_;
};

}  // namespace tidemark::impl
