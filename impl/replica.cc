#include "tidemark/impl/replica.h"

namespace tidemark::impl {

Status Replica::apply(const SharedPartitionState& state) {
  // A leader may know this epoch from a proposal's reply. Applying it again would forget a newer
  // proposal that the controller can still accept.
  if (state->partition_epoch <= partition_epoch()) return {};
  if (!contains(state->replicas, broker_.id)) return leave(state->name);
  if (log_ == nullptr) {
    auto log = logs_.open_log(state->name, state->config.topic_id);
    TIDEMARK_TRY(log);
    log_ = *log;
  }

  Status status;
  if (state->leader == broker_.id) {
    follower_.reset();
    if (!leader_) leader_.emplace(broker_, *log_, slot_);
    status = leader_->adopt(state);
  } else {
    follow(*state);
  }
  state_ = state;
  return status;
}

Status Replica::produce(ProduceId id, Acks acks, std::span<char> batch) {
  if (leader_) return leader_->produce(id, acks, batch);
  if (acks != Acks::none) broker_.host.reply_to_produce({id, ErrorCode::not_leader_or_follower});
  return {};
}

Status Replica::serve_fetch(const FetchRequest& request, size_t max_bytes, FetchReply& reply) {
  // A follower in another epoch has not reconciled its log with this one (KIP-320).
  if (state_ && request.leader_epoch != state_->leader_epoch) {
    reply.clear(request.leader_epoch < state_->leader_epoch ? ErrorCode::fenced_leader_epoch
                                                            : ErrorCode::unknown_leader_epoch);
    return {};
  }
  if (leader_) return leader_->serve_fetch(request, max_bytes, reply);
  reply.clear(ErrorCode::not_leader_or_follower);
  return {};
}

Status Replica::consume(Offset offset, size_t max_bytes, FetchReply& reply) {
  reply.clear(state_ ? ErrorCode::none : ErrorCode::not_leader_or_follower);
  if (!state_) return {};
  reply.log_start_offset = log_->start_offset();
  reply.high_watermark = log_->high_watermark();
  reply.log_end_offset = log_->end_offset();
  if (offset < log_->start_offset() || offset > log_->end_offset()) {
    reply.error = ErrorCode::offset_out_of_range;
    return {};
  }
  return log_->read(offset, {log_->high_watermark(), max_bytes}, reply.batches);
}

OffsetReply Replica::latest_offset() const {
  return leader_ ? leader_->latest_offset() : OffsetReply{ErrorCode::not_leader_or_follower};
}

Result<ErrorCode> Replica::delete_records(Offset offset) {
  return leader_ ? leader_->delete_records(offset) : ErrorCode::not_leader_or_follower;
}

void Replica::receive_proposal_reply(const AlterPartitionReply& reply) {
  TIDEMARK_IMPL_ASSERT(slot_.in_flight.has_value());
  if (reply.error == ErrorCode::not_controller || reply.error == ErrorCode::stale_broker_epoch) {
    resend_proposal();
    return;
  }
  slot_.in_flight.reset();
  if (leader_) leader_->receive_proposal_reply(reply);
}

void Replica::resend_proposal() {
  TIDEMARK_IMPL_ASSERT(slot_.in_flight.has_value());
  broker_.host.send_to_controller(*slot_.in_flight);
}

PartitionEpoch Replica::partition_epoch() const {
  if (leader_) return leader_->partition_epoch();
  return state_ ? state_->partition_epoch : unknown;
}

Status Replica::leave(const TopicPartition& name) {
  resign();
  follower_.reset();
  state_.reset();
  log_ = nullptr;
  return logs_.delete_log(name);
}

void Replica::follow(const PartitionState& state) {
  resign();
  // A stopping broker that is out of the ISR would only work its way back in.
  if (state.leader == no_leader || (broker_.shutting_down && !contains(state.isr, broker_.id))) {
    follower_.reset();
  } else if (!state_ || state.leader_epoch > state_->leader_epoch) {
    follower_.emplace(broker_, *log_, state);
  }
}

void Replica::resign() {
  if (leader_) leader_->resign();
  leader_.reset();
}

}  // namespace tidemark::impl
