// What lock step with the model cannot reach: several partitions, bad requests and failing disks.
#include "tidemark/impl/broker.h"

#include <gtest/gtest.h>

#include <array>

#include "tidemark/impl/controller.h"
#include "tidemark/impl/storage/simulated_disk.h"
#include "tidemark/impl/storage/test_support.h"

namespace tidemark::impl {
namespace {

const TopicPartition orders{"orders", 0};
const TopicPartition refunds{"refunds", 3};
constexpr size_t max_bytes = 1 << 20;

// Brokers 0 and 1. Both hold `orders`, which 0 leads.
class ClusterTest : public testing::Test, public Host {
 protected:
  void SetUp() override {
    for (const BrokerId id : {0, 1}) {
      brokers[id] = must(Broker::open(disks[id].root(), {.id = id}, *this, counters));
      brokers[id]->registered(controller.register_broker(id, unknown).broker_epoch);
      controller.unfence(id);
    }
    ASSERT_EQ(controller.create_partition(orders, {}, {0, 1}), ErrorCode::none);
    for (const BrokerId id : {0, 1}) must(catch_up(id));
  }

  Milliseconds now() const override { return time; }
  void reply_to_produce(const ProduceReply& reply) override { replies.push_back(reply.error); }
  void send_to_controller(const AlterPartitionRequest& request) override {
    sent.push_back(request);
  }

  Status catch_up(BrokerId id) {
    return brokers[id]->apply_metadata(
        std::span(entries).subspan(std::exchange(applied[id], entries.size())));
  }

  Replica& replica(BrokerId id, const TopicPartition& name = orders) {
    return brokers[id]->replica(name);
  }

  Status produce(Bytes batch) { return replica(0).produce(1, Acks::all, batch); }

  // Broker 1 fetches, and `in_transit` may change the batches.
  Status fetch(void (*in_transit)(Bytes&) = [](Bytes&) {}) {
    const FetchRequest request = must(replica(1).follower()->next_fetch());
    FetchReply reply;
    must(replica(0).serve_fetch(request, max_bytes, reply));
    in_transit(reply.batches);
    return replica(1).follower()->receive(0, request, reply);
  }

  std::vector<Bytes> consume(BrokerId id, Offset offset = 0) {
    FetchReply reply;
    must(replica(id).consume(offset, max_bytes, reply));
    return values_in(reply.batches);
  }

  Milliseconds time = 0;
  std::vector<ErrorCode> replies;
  std::vector<AlterPartitionRequest> sent;
  std::vector<MetadataEntry> entries;
  Controller controller{[this](MetadataEntry entry) { entries.push_back(std::move(entry)); }};
  StorageCounters counters;
  std::array<SimulatedDisk, 2> disks;
  std::array<std::unique_ptr<Broker>, 2> brokers;
  std::array<size_t, 2> applied{};
};

TEST_F(ClusterTest, replicates_a_batch_larger_than_the_fetch_limit) {
  const Bytes value(2 * max_bytes, 'v');
  must(produce(batch_of(value)));
  for (int round = 0; round < 3; ++round) must(fetch());
  EXPECT_EQ(replies, std::vector{ErrorCode::none});
  EXPECT_TRUE(consume(1) == std::vector{value});
}

TEST_F(ClusterTest, refuses_a_malformed_write) {
  const Bytes good = batch_of("value");
  for (const Bytes& bad :
       {Bytes(), good.substr(1), good.substr(0, good.size() - 1) + "x", good + good}) {
    must(produce(bad));
  }
  EXPECT_EQ(replies, std::vector(4, ErrorCode::corrupt_message));
  EXPECT_EQ(replica(0).log()->end_offset(), 0);
}

TEST_F(ClusterTest, follower_fetches_again_what_was_damaged_or_cut_on_the_way) {
  must(produce(batch_of("first")));
  must(produce(batch_of("second")));
  EXPECT_EQ(fetch([](Bytes& batches) { batches[70] ^= 1; }).message(),
            "broker 0 sent a corrupt batch for offset 0");
  must(fetch([](Bytes& batches) { batches.pop_back(); }));
  EXPECT_EQ(replica(1).log()->end_offset(), 1);
  must(fetch());
  EXPECT_EQ(replica(1).log()->end_offset(), 2);
}

TEST_F(ClusterTest, write_to_a_full_disk_is_neither_stored_nor_acknowledged) {
  for (SimulatedDisk& disk : disks) disk.set_capacity(disk.bytes_used() + 30);
  EXPECT_EQ(produce(batch_of("lost")).failure(), Failure::disk_full);
  disks[0].set_capacity(SimulatedDisk::forever);
  must(produce(batch_of("kept")));
  for (int round = 0; round < 2; ++round) EXPECT_EQ(fetch().failure(), Failure::disk_full);
  EXPECT_TRUE(replies.empty());

  disks[1].set_capacity(SimulatedDisk::forever);
  for (int round = 0; round < 2; ++round) must(fetch());
  EXPECT_EQ(replies, std::vector{ErrorCode::none});
  EXPECT_EQ(consume(0), std::vector<Bytes>{"kept"});
}

TEST_F(ClusterTest, partition_that_could_not_be_created_is_tried_again) {
  controller.create_partition(refunds, {}, {1});
  controller.fence(0);
  disks[1].fail_after(0, 1);
  EXPECT_EQ(catch_up(1).failure(), Failure::io_error);
  EXPECT_NE(replica(1, orders).leader(), nullptr);
  EXPECT_EQ(replica(1, refunds).leader(), nullptr);
  must(catch_up(1));
  EXPECT_NE(replica(1, refunds).leader(), nullptr);
}

TEST_F(ClusterTest, fencing_moves_every_partition_in_one_entry) {
  controller.create_partition(refunds, {}, {0, 1});
  controller.fence(0);
  ASSERT_EQ(entries.back().partitions.size(), 2);
  for (const SharedPartitionState& state : entries.back().partitions) EXPECT_EQ(state->leader, 1);
}

TEST_F(ClusterTest, removed_replica_leaves_the_other_partitions_checkpoints) {
  controller.create_partition(refunds, {}, {0});
  must(catch_up(0));
  Bytes batch = batch_of("value", 2);
  must(replica(0, refunds).produce(1, Acks::all, batch));
  must(produce(batch));
  for (int round = 0; round < 2; ++round) must(fetch());
  must(brokers[0]->checkpoint());

  EXPECT_EQ(controller.reassign(orders, {1}), ErrorCode::none);
  must(catch_up(0));
  EXPECT_EQ(must(read_file(*disks[0].root(), high_watermark_file)), "0\n1\nrefunds 3 2\n");
  EXPECT_EQ(must(disks[0].root()->list()),
            (std::vector<std::string>{"refunds-3", std::string(high_watermark_file)}));
}

TEST_F(ClusterTest, low_watermark_follows_deleted_records) {
  must(produce(batch_of("value", 2)));
  for (int round = 0; round < 2; ++round) must(fetch());
  EXPECT_EQ(must(replica(0).delete_records(3)), ErrorCode::offset_out_of_range);
  EXPECT_EQ(must(replica(0).delete_records(unknown)), ErrorCode::none);
  EXPECT_EQ(replica(0).leader()->low_watermark(), 0);
  for (int round = 0; round < 2; ++round) must(fetch());
  EXPECT_EQ(replica(0).leader()->low_watermark(), 2);
}

TEST_F(ClusterTest, proposal_is_sent_again_to_a_controller_that_is_current) {
  must(produce(batch_of("value")));
  time += 30001;
  replica(0).leader()->check_lag();
  replica(0).receive_proposal_reply({ErrorCode::not_controller});
  ASSERT_EQ(sent.size(), 2);
  replica(0).receive_proposal_reply(controller.alter_partition(sent.back()));
  EXPECT_EQ(replica(0).leader()->isr(), BrokerList{0});
  EXPECT_EQ(replies, std::vector{ErrorCode::none});
}

TEST_F(ClusterTest, refused_proposal_stays_refused_by_the_next_controller) {
  controller.fence(1);
  const AlterPartitionRequest expansion{orders, {0, 1}, 0, 1, 1, {{0, 1}, {1, 1}}};
  EXPECT_EQ(controller.alter_partition(expansion).error, ErrorCode::ineligible_replica);
  controller.unfence(1);
  EXPECT_EQ(controller.alter_partition(expansion).error, ErrorCode::ineligible_replica);
  Controller successor([](const MetadataEntry&) {}, controller.image());
  EXPECT_EQ(successor.alter_partition(expansion).error, ErrorCode::invalid_update_version);
}

TEST_F(ClusterTest, controller_refuses_bad_requests_and_publishes_nothing) {
  const size_t published = entries.size();
  EXPECT_EQ(controller.register_broker(0, 1).error, ErrorCode::duplicate_broker_registration);
  EXPECT_EQ(controller.create_partition({"../up", 0}, {}, {0}), ErrorCode::invalid_topic);
  EXPECT_EQ(controller.create_partition(orders, {}, {0}), ErrorCode::topic_already_exists);
  for (const BrokerList& replicas : {BrokerList{}, {0, 0}, {0, 7}}) {
    EXPECT_EQ(controller.create_partition(refunds, {}, replicas),
              ErrorCode::invalid_replica_assignment);
    EXPECT_EQ(controller.reassign(orders, replicas), ErrorCode::invalid_replica_assignment);
  }
  EXPECT_EQ(controller.cancel_reassignment(orders), ErrorCode::no_reassignment_in_progress);
  EXPECT_EQ(controller.elect_preferred(refunds), ErrorCode::unknown_topic_or_partition);
  for (const auto& isr : {std::vector<IsrMember>{{1}}, {{0}, {0}}, {{0}, {7}}}) {
    EXPECT_EQ(controller.alter_partition({orders, {0, 1}, 0, 0, 1, isr}).error,
              ErrorCode::invalid_request);
  }
  EXPECT_EQ(entries.size(), published);
}

}  // namespace
}  // namespace tidemark::impl
