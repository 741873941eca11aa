// The fields of an Observation by name, for lock step, `expect` lines and the adapter protocol.
#pragma once

#include <optional>
#include <string>

#include "tidemark/spec/vocabulary/observation.h"

namespace tidemark {

// Named "controller.isr", "broker.high_watermark", "reply.error", "produce_replies" and so on.
// Lock step compares them in this order.
enum class Field : std::uint8_t {
  controller_leader,
  controller_leader_epoch,
  controller_partition_epoch,
  controller_isr,
  controller_elr,
  controller_last_known_leader,
  controller_replicas,
  controller_adding,
  controller_removing,
  controller_recovering,
  controller_fenced,
  controller_shutting_down,
  controller_broker_epochs,
  controller_metadata_offset,
  broker_status,
  broker_role,
  broker_leader,
  broker_leader_epoch,
  broker_partition_epoch,
  broker_broker_epoch,
  broker_metadata_offset,
  broker_replicas,
  broker_log_end_offset,
  broker_batches,
  broker_high_watermark,
  broker_log_start_offset,
  broker_epoch_cache,
  broker_segments,
  broker_flushed_offset,
  broker_isr,
  broker_maximal_isr,
  broker_pending,
  broker_follower_offsets,
  broker_waiting_writes,
  broker_fetching,
  broker_fetch_requests,
  broker_fetch_replies,
  broker_late_fetch,
  broker_alter,
  broker_late_alter,
  request_leader_epoch,
  request_offset,
  request_last_epoch,
  request_broker_epoch,
  request_log_start_offset,
  reply_error,
  reply_offset,
  reply_diverging_epoch,
  reply_high_watermark,
  reply_log_start_offset,
  reply_batches,
  produce_replies,
};
std::span<const Name> names_of(Field);

using Fields = SmallSet<Field, std::uint64_t>;
inline constexpr Fields every_field = Fields::first(static_cast<int>(Field::produce_replies) + 1);

// Without these, the harness cannot tell which steps are enabled or what was committed.
inline constexpr Fields required_fields{
    Field::controller_leader,      Field::controller_leader_epoch,
    Field::controller_isr,         Field::controller_replicas,
    Field::controller_fenced,      Field::controller_metadata_offset,
    Field::broker_status,          Field::broker_role,
    Field::broker_leader,          Field::broker_leader_epoch,
    Field::broker_metadata_offset, Field::broker_log_end_offset,
    Field::broker_batches,         Field::broker_high_watermark,
    Field::broker_fetching,        Field::broker_fetch_requests,
    Field::broker_fetch_replies,   Field::broker_alter,
    Field::produce_replies};

// The integer fields that hold a broker id.
inline constexpr Fields broker_id_fields{Field::controller_leader,
                                         Field::controller_last_known_leader, Field::broker_leader,
                                         Field::broker_late_fetch};

constexpr bool is_broker_field(Field field) {
  return Field::broker_status <= field && field <= Field::broker_late_alter;
}

// Each calls visit(Field, pointer to member).
template <typename Visit>
constexpr void for_each_controller_field(Visit&& visit) {
  visit(Field::controller_leader, &ControllerView::leader);
  visit(Field::controller_leader_epoch, &ControllerView::leader_epoch);
  visit(Field::controller_partition_epoch, &ControllerView::partition_epoch);
  visit(Field::controller_isr, &ControllerView::isr);
  visit(Field::controller_elr, &ControllerView::elr);
  visit(Field::controller_last_known_leader, &ControllerView::last_known_leader);
  visit(Field::controller_replicas, &ControllerView::replicas);
  visit(Field::controller_adding, &ControllerView::adding);
  visit(Field::controller_removing, &ControllerView::removing);
  visit(Field::controller_recovering, &ControllerView::recovering);
  visit(Field::controller_fenced, &ControllerView::fenced);
  visit(Field::controller_shutting_down, &ControllerView::shutting_down);
  visit(Field::controller_broker_epochs, &ControllerView::broker_epochs);
  visit(Field::controller_metadata_offset, &ControllerView::metadata_offset);
}

template <typename Visit>
constexpr void for_each_broker_field(Visit&& visit) {
  visit(Field::broker_status, &BrokerView::status);
  visit(Field::broker_role, &BrokerView::role);
  visit(Field::broker_leader, &BrokerView::leader);
  visit(Field::broker_leader_epoch, &BrokerView::leader_epoch);
  visit(Field::broker_partition_epoch, &BrokerView::partition_epoch);
  visit(Field::broker_broker_epoch, &BrokerView::broker_epoch);
  visit(Field::broker_metadata_offset, &BrokerView::metadata_offset);
  visit(Field::broker_replicas, &BrokerView::replicas);
  visit(Field::broker_log_end_offset, &BrokerView::log_end_offset);
  visit(Field::broker_batches, &BrokerView::batches);
  visit(Field::broker_high_watermark, &BrokerView::high_watermark);
  visit(Field::broker_log_start_offset, &BrokerView::log_start_offset);
  visit(Field::broker_epoch_cache, &BrokerView::epoch_cache);
  visit(Field::broker_segments, &BrokerView::segments);
  visit(Field::broker_flushed_offset, &BrokerView::flushed_offset);
  visit(Field::broker_isr, &BrokerView::isr);
  visit(Field::broker_maximal_isr, &BrokerView::maximal_isr);
  visit(Field::broker_pending, &BrokerView::pending);
  visit(Field::broker_follower_offsets, &BrokerView::follower_offsets);
  visit(Field::broker_waiting_writes, &BrokerView::waiting_writes);
  visit(Field::broker_fetching, &BrokerView::fetching);
  visit(Field::broker_fetch_requests, &BrokerView::fetch_requests);
  visit(Field::broker_fetch_replies, &BrokerView::fetch_replies);
  visit(Field::broker_late_fetch, &BrokerView::late_fetch);
  visit(Field::broker_alter, &BrokerView::alter);
  visit(Field::broker_late_alter, &BrokerView::late_alter);
}

template <typename Visit>
constexpr void for_each_request_field(Visit&& visit) {
  visit(Field::request_leader_epoch, &FetchRequest::leader_epoch);
  visit(Field::request_offset, &FetchRequest::offset);
  visit(Field::request_last_epoch, &FetchRequest::last_epoch);
  visit(Field::request_broker_epoch, &FetchRequest::broker_epoch);
  visit(Field::request_log_start_offset, &FetchRequest::log_start_offset);
}

template <typename Visit>
constexpr void for_each_reply_field(Visit&& visit) {
  visit(Field::reply_error, &Reply::error);
  visit(Field::reply_offset, &Reply::offset);
  visit(Field::reply_diverging_epoch, &Reply::diverging_epoch);
  visit(Field::reply_high_watermark, &Reply::high_watermark);
  visit(Field::reply_log_start_offset, &Reply::log_start_offset);
  visit(Field::reply_batches, &Reply::batches);
}

// "b2.high_watermark" for a broker's field; otherwise the field's name.
std::string field_path(Field field, BrokerId broker);

// The value as `expect` lines and reports write it. `broker` matters only for a broker's field.
std::string field_text(const Observation& observation, Field field, BrokerId broker);

struct Difference {
  Field field = Field::controller_leader;
  BrokerId broker = no_broker;
};

// The first of `fields` on which the two differ, looking at the brokers in `brokers` only.
std::optional<Difference> first_difference(const Observation& left, const Observation& right,
                                           Fields fields, BrokerSet brokers);

// Values as traces and reports write them.
std::string broker_text(BrokerId broker);  // b1, or none
std::string to_text(BrokerSet brokers);    // b1,b3, or none
std::string to_text(const ReplicaList& brokers);
std::string to_text(const Batch& batch);  // w3:e1@4, or w3:e1@4-5 with two records

}  // namespace tidemark
