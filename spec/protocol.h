// Kafka's partition replication, as the steps that z3 reasons about and that the model must refine.
//
// Any step may happen at any time if its `require` lines hold. There are no clocks, leases or
// preferences: where Kafka consults one, the step is simply free. Each `if (s.guards...)` is a rule
// that `prove --rule` can take away.
#pragma once

#include "tidemark/spec/history.h"
#include "tidemark/spec/state.h"

namespace tidemark::spec {

// ---- The controller ----

// Writes the metadata entry `version`. While the ISR is under its minimum no high watermark moves,
// so those who leave it stay eligible to lead (KIP-966).
template <class D, class Isr, class Eligible>
void write_metadata(State<D>& s, Value<D> version, Value<D> leader_epoch, const Isr& isr,
                    const Eligible& eligible) {
  const auto members = s.list(isr);
  s.elr_at.at(version).fill([&](auto broker) {
    return s.elr_enabled() && members.size < s.min_isr() && eligible(broker) && !isr(broker);
  });
  s.isr_at.at(version).fill(isr);
  s.isr_size_at.at(version) = members.size;
  s.leader_epoch_at.at(version) = leader_epoch;
  s.partition_epoch.at() = version;
  history::metadata_published(s, members);
}

template <class D, class Isr>
void publish(State<D>& s, Value<D> leader_epoch, const Isr& isr) {
  write_metadata(s, s.partition_epoch() + 1, leader_epoch, isr,
                 [&](auto broker) { return s.candidate(broker); });
}

// Fencing, controlled shutdown and reassignment all come to this.
template <class D>
void remove_from_isr(State<D>& s, Value<D> broker) {
  s.require(s.in_isr(broker), "the broker is in the ISR");
  publish(s, s.leader_epoch(), [&](auto member) { return s.in_isr(member) && member != broker; });
}

// A change that touches neither leader nor ISR, such as the start of a reassignment.
template <class D>
void raise_partition_epoch(State<D>& s) {
  publish(s, s.leader_epoch(), [&](auto member) { return s.in_isr(member); });
}

template <class D>
void elect(State<D>& s, Value<D> broker) {
  const Value<D> clean = s.candidate(broker);
  if (s.guards.clean_elections) s.require(clean, "the broker is in the ISR or the ELR");
  const auto epoch = s.leader_epoch() + 1;
  s.has_leader.at(epoch) = true;
  s.leader_of.at(epoch) = broker;
  write_metadata(
      s, s.partition_epoch() + 1, epoch,
      [&](auto member) { return member == broker || (clean && s.in_isr(member)); },
      [&](auto member) { return clean && s.candidate(member); });
}

template <class D>
void elect_nobody(State<D>& s) {
  const auto epoch = s.leader_epoch() + 1;
  s.has_leader.at(epoch) = false;
  publish(s, epoch, [&](auto member) { return s.in_isr(member); });
}

template <class D>
void accept_proposal(State<D>& s, Value<D> leader) {
  const auto version = s.proposal_partition_epoch(leader);
  s.require(s.proposal_sent(leader), "a proposal was sent");
  s.require(s.leader_epoch_at(version) == s.leader_epoch(), "its leader epoch is current");
  if (s.guards.controller_checks_partition_epoch) {
    s.require(version == s.partition_epoch(), "its partition epoch is current");
  }
  if (s.guards.refusal_is_final) s.require(!s.proposal_refused(leader), "no copy was refused");
  if (s.guards.controller_checks_broker_epoch) {
    const auto unchanged = [&](auto broker) {
      return implies(s.proposal_isr(leader, broker) && !s.in_isr(broker),
                     s.joining_broker_epoch(leader, broker) == s.broker_epoch(broker));
    };
    s.require(for_all<brokers>(s, unchanged), "no new member has registered again");
  }
  s.proposal_accepted.at(leader) = true;
  publish(s, s.leader_epoch(), [&](auto member) { return s.proposal_isr(leader, member); });
}

// The answer that lets a leader roll back. Kafka gives it when a member is not eligible.
template <class D>
void refuse_proposal(State<D>& s, Value<D> leader) {
  s.require(s.proposal_sent(leader) && !s.proposal_accepted(leader), "a proposal is undecided");
  s.proposal_refused.at(leader) = true;
}

// ---- Stopping and starting ----

// Any stop, clean or not: the log keeps a prefix, and the high watermark returns to a checkpoint.
template <class D>
void stop(State<D>& s, Value<D> broker, Value<D> kept, Value<D> checkpoint) {
  s.require(kept >= 0 && kept <= s.log_end_offset(broker), "a prefix of the log is kept");
  s.require(checkpoint >= 0 && checkpoint <= s.peak_high_watermark(broker),
            "the checkpoint holds an earlier high watermark");
  s.running.at(broker) = false;
  s.leads.at(broker) = false;
  s.proposal_pending.at(broker) = false;
  s.awaited.at(broker) = unknown;
  s.damaged.at(broker) = s.damaged(broker) || kept < s.log_end_offset(broker);
  s.log_end_offset.at(broker) = kept;
  s.high_watermark.at(broker) = least(checkpoint, kept);
}

// A broker that lost records has no clean-shutdown marker, but one without it may have lost
// nothing.
template <class D>
void register_broker(State<D>& s, Value<D> broker, Value<D> marker_missing) {
  s.require(!s.running(broker), "the broker has stopped");
  s.require(s.known_leader_epoch(broker) == s.leader_epoch(), "it has caught up on metadata");
  // This one is an assumption. Without ELR, Kafka re-elects the last member whatever it lost.
  s.require(s.elr_enabled() || !s.damaged(broker) || !s.candidate(broker),
            "without ELR, a broker that lost records has left the ISR");
  s.when(s.elr_enabled() && s.candidate(broker) && (marker_missing || s.damaged(broker)), [&] {
    history::candidate_expelled(s, broker);
    write_metadata(
        s, s.partition_epoch() + 1, s.leader_epoch(),
        [&](auto member) { return s.in_isr(member) && member != broker; },
        [&](auto member) { return s.candidate(member) && member != broker; });
  });
  s.broker_epoch.at(broker) = s.broker_epoch(broker) + 1;
  history::broker_registered(s, broker);
  s.damaged.at(broker) = false;
  s.running.at(broker) = true;
}

// ---- A broker reads metadata, late and with skips ----

// From the metadata log or from the reply to a proposal.
template <class D>
void learn_isr(State<D>& s, Value<D> broker, Value<D> version) {
  const auto known = s.known_partition_epoch(broker);
  const bool only_news =
      s.guards.repeated_metadata_is_ignored && s.guards.controller_checks_partition_epoch;
  s.require(only_news ? version > known : version >= known, "the metadata is news");
  s.require(version <= s.partition_epoch(), "the metadata is published");
  s.require(s.leader_epoch_at(version) == s.known_leader_epoch(broker), "the epoch is the same");
  s.known_partition_epoch.at(broker) = version;
  s.proposal_pending.at(broker) = false;
}

template <class D>
void enter_epoch(State<D>& s, Value<D> broker, Value<D> version, bool as_leader) {
  const auto epoch = s.leader_epoch_at(version);
  s.require(version > s.known_partition_epoch(broker), "the metadata is news");
  s.require(version <= s.partition_epoch(), "the metadata is published");
  s.require(epoch > s.known_leader_epoch(broker), "the leader epoch is new");
  const Value<D> named = s.running(broker) && s.has_leader(epoch) && s.leader_of(epoch) == broker;
  s.require(as_leader ? named : Value<D>(!named), "a running broker takes the role it is given");
  history::epochs_left(s, broker, epoch);
  s.known_partition_epoch.at(broker) = version;
  s.known_leader_epoch.at(broker) = epoch;
  s.proposal_pending.at(broker) = false;
  s.leads.at(broker) = as_leader;
}

template <class D>
void become_follower(State<D>& s, Value<D> broker, Value<D> version) {
  enter_epoch(s, broker, version, false);
  s.awaited.at(broker) = unknown;
}

template <class D>
void become_leader(State<D>& s, Value<D> broker, Value<D> version) {
  const auto was_leader = s.leads(broker);
  enter_epoch(s, broker, version, true);
  s.epoch_start_offset.at(broker) = s.log_end_offset(broker);
  s.when(s.guards.new_epoch_resets_progress || !was_leader, [&] {
    s.progress.at(broker) = unknown;
    s.progress_broker_epoch.at(broker) = 0;
    s.joining_broker_epoch.at(broker) = 0;
  });
  history::epoch_started(s, broker);
}

// ---- The leader, which may have been deposed without knowing it ----

template <class D>
void produce(State<D>& s, Value<D> leader, Value<D> payload) {
  s.require(s.leads(leader), "the broker leads");
  const auto offset = s.log_end_offset(leader);
  s.record_epoch.at(leader, offset) = s.known_leader_epoch(leader);
  s.payload.at(leader, offset) = payload;
  s.awaited.at(leader, offset) = s.known_leader_epoch(leader);
  s.log_end_offset.at(leader) = offset + 1;
  history::record_written(s, leader, offset);
}

// The answer to acks=all.
template <class D>
void acknowledge(State<D>& s, Value<D> leader, Value<D> offset) {
  s.require(below(offset, s.high_watermark(leader)), "the high watermark has passed the record");
  s.require(s.awaited(leader, offset) != unknown, "the broker has led since it wrote the record");
  history::record_acknowledged(s, offset, s.awaited(leader, offset));
}

template <class D>
void set_high_watermark(State<D>& s, Value<D> broker, Value<D> offset) {
  s.high_watermark.at(broker) = offset;
  s.peak_high_watermark.at(broker) = greatest(s.peak_high_watermark(broker), offset);
}

template <class D>
void advance_high_watermark(State<D>& s, Value<D> leader, Value<D> offset) {
  s.require(s.leads(leader), "the broker leads");
  s.require(offset > s.high_watermark(leader) && offset <= s.log_end_offset(leader),
            "the high watermark rises within the log");
  s.require(s.isr_size_at(s.known_partition_epoch(leader)) >= s.min_isr(),
            "the ISR has its minimum size");
  const auto has_fetched = [&](auto broker) {
    const auto counts =
        s.guards.maximal_isr ? s.in_maximal_isr(leader, broker) : s.in_known_isr(leader, broker);
    return implies(counts && broker != leader, s.progress(leader, broker) >= offset);
  };
  s.require(for_all<brokers>(s, has_fetched), "every member of the maximal ISR has fetched so far");
  set_high_watermark(s, leader, offset);
  history::records_committed(s, leader, offset);
}

template <class D, class Isr>
void propose(State<D>& s, Value<D> leader, const Isr& isr) {
  s.require(s.leads(leader) && !s.proposal_pending(leader), "a leader has no proposal pending");
  s.proposal_pending.at(leader) = true;
  s.proposal_sent.at(leader) = true;
  s.proposal_refused.at(leader) = false;
  s.proposal_accepted.at(leader) = false;
  s.proposal_partition_epoch.at(leader) = s.known_partition_epoch(leader);
  s.proposal_isr.at(leader).fill(isr);
}

template <class D, class Set>
void propose_shrink(State<D>& s, Value<D> leader, const Set& kept) {
  propose(s, leader, [&](auto member) { return s.in_known_isr(leader, member) && kept(member); });
}

template <class D>
void propose_expansion(State<D>& s, Value<D> leader, Value<D> follower) {
  const auto progress = s.progress(leader, follower);
  s.require(progress != unknown, "the follower has fetched");
  if (s.guards.join_needs_high_watermark) {
    s.require(progress >= s.high_watermark(leader), "it has reached the high watermark");
  }
  // A new leader's high watermark may be behind what its predecessor committed (KAFKA-7128).
  if (s.guards.join_needs_epoch_start) {
    s.require(progress >= s.epoch_start_offset(leader), "it has reached the start of the epoch");
  }
  propose(s, leader,
          [&](auto member) { return s.in_known_isr(leader, member) || member == follower; });
  s.joining_broker_epoch.at(leader, follower) = s.progress_broker_epoch(leader, follower);
}

template <class D>
void withdraw_proposal(State<D>& s, Value<D> leader) {
  s.require(s.proposal_pending(leader) && s.proposal_refused(leader), "the proposal was refused");
  s.proposal_pending.at(leader) = false;
}

// ---- Fetching ----

template <class D>
void send_fetch(State<D>& s, Value<D> follower, Value<D> request) {
  s.require(s.running(follower) && !s.leads(follower), "the broker follows");
  s.request_sent.at(request) = true;
  s.request_sender.at(request) = follower;
  s.request_broker_epoch.at(request) = s.broker_epoch(follower);
  s.request_leader_epoch.at(request) = s.known_leader_epoch(follower);
  s.request_offset.at(request) = s.log_end_offset(follower);
  s.request_last_epoch.at(request) = s.epoch_before(follower, s.log_end_offset(follower));
}

template <class D>
void answer(State<D>& s, Value<D> leader, Value<D> request, Value<D> reply, Value<D> end,
            bool diverges) {
  const auto epoch = s.request_leader_epoch(request);
  s.require(s.request_sent(request) && s.leader_of(epoch) == leader, "the broker was asked");
  s.require(s.leads(leader), "the broker leads");
  if (s.guards.leader_checks_epoch) {
    s.require(epoch == s.known_leader_epoch(leader), "the request is of the leader's epoch");
  }
  s.reply_diverges.at(reply) = diverges;
  s.reply_has_records.at(reply) = !diverges;
  s.reply_receiver.at(reply) = s.request_sender(request);
  s.reply_leader_epoch.at(reply) = epoch;
  s.reply_offset.at(reply) = s.request_offset(request);
  s.reply_last_epoch.at(reply) = s.request_last_epoch(request);
  s.reply_end_offset.at(reply) = end;
}

template <class D>
void answer_with_records(State<D>& s, Value<D> leader, Value<D> request, Value<D> reply,
                         Value<D> first, Value<D> end) {
  s.require(s.request_offset(request) <= end && end <= s.log_end_offset(leader),
            "the records are in the log");
  answer(s, leader, request, reply, end, false);
  s.reply_first_offset.at(reply) = first;
  s.reply_high_watermark.at(reply) = s.high_watermark(leader);
  s.reply_record_epoch.at(reply).fill(first, end,
                                      [&](auto i) { return s.record_epoch(leader, i); });
  s.reply_payload.at(reply).fill(first, end, [&](auto i) { return s.payload(leader, i); });
}

// The fetch offset is the only acknowledgement that a follower gives.
template <class D>
void serve_records(State<D>& s, Value<D> leader, Value<D> request, Value<D> reply, Value<D> end) {
  const auto follower = s.request_sender(request);
  const auto offset = s.request_offset(request);

  if (s.guards.truncation_by_epoch) {
    s.require(s.epoch_before(leader, offset) == s.request_last_epoch(request),
              "the leader holds the follower's last record");
  }
  if (s.guards.leader_checks_broker_epoch) {
    s.require(s.request_broker_epoch(request) >= s.joining_broker_epoch(leader, follower),
              "the request is not from before the follower's latest restart and return");
  }
  answer_with_records(s, leader, request, reply, offset, end);
  s.progress.at(leader, follower) = offset;
  s.progress_broker_epoch.at(leader, follower) = s.request_broker_epoch(request);
}

// Logs here keep the records that retention hides. So a follower that moves its log start up to the
// leader's, without comparing what lay below, takes the leader's whole log in place of its own.
template <class D>
void serve_whole_log(State<D>& s, Value<D> leader, Value<D> request, Value<D> reply, Value<D> end) {
  answer_with_records(s, leader, request, reply, 0, end);
}

// The answer (epoch, end) bounds the leader's records of epochs up to the follower's last. Kafka's
// epoch cache gives such a bound, also when it is asked about a later epoch that has no records.
template <class D>
void serve_divergence(State<D>& s, Value<D> leader, Value<D> request, Value<D> reply,
                      Value<D> epoch, Value<D> end) {
  const auto asked = s.request_last_epoch(request);
  if (s.guards.truncation_by_epoch && s.guards.leader_checks_epoch) {
    s.require(asked < s.known_leader_epoch(leader),
              "the follower's last record is of a past epoch");
  }
  const auto bounded = [&](auto offset) {
    const auto record = s.record_epoch(leader, offset);
    return implies(below(offset, s.log_end_offset(leader)) && record <= asked,
                   offset < end && record <= epoch);
  };
  s.require(for_all<offsets>(s, bounded), "the answer bounds the leader's records");
  answer(s, leader, request, reply, end, true);
  s.reply_diverging_epoch.at(reply) = epoch;
}

template <class D>
void require_reply_is_current(State<D>& s, Value<D> follower, Value<D> reply) {
  const auto end = s.log_end_offset(follower);
  s.require(s.running(follower) && !s.leads(follower), "the broker follows");
  s.require(s.reply_receiver(reply) == follower && s.reply_offset(reply) == end,
            "the reply answers the follower's request at this offset");
  if (s.guards.follower_checks_epoch) {
    // Within an epoch, Kafka gets this from having one request outstanding.
    s.require(s.reply_last_epoch(reply) == s.epoch_before(follower, end),
              "the request was made with this log");
    s.require(s.reply_leader_epoch(reply) == s.known_leader_epoch(follower),
              "the reply is of the follower's epoch");
  }
}

// The follower's high watermark may fall here, as a new leader can know of less than the old one.
// It stops at `floor`, which in Kafka is the log start offset.
template <class D>
void append_records(State<D>& s, Value<D> follower, Value<D> reply, Value<D> end, Value<D> floor) {
  s.require(s.reply_has_records(reply), "the reply has records");
  require_reply_is_current(s, follower, reply);
  const auto from = s.reply_first_offset(reply);
  s.require(s.reply_offset(reply) <= end && end <= s.reply_end_offset(reply),
            "a prefix of the records is taken");
  s.require(floor <= s.high_watermark(follower), "the floor is at most the high watermark");
  s.record_epoch.at(follower).fill(from, end,
                                   [&](auto i) { return s.reply_record_epoch(reply, i); });
  s.payload.at(follower).fill(from, end, [&](auto i) { return s.reply_payload(reply, i); });
  s.log_end_offset.at(follower) = end;
  set_high_watermark(s, follower, greatest(floor, least(s.reply_high_watermark(reply), end)));
  history::records_copied(s, follower);
}

template <class D>
void truncate(State<D>& s, Value<D> follower, Value<D> reply, Value<D> offset) {
  s.require(s.reply_diverges(reply), "the reply reports divergence");
  require_reply_is_current(s, follower, reply);
  s.require(below(offset, s.log_end_offset(follower)), "the cut is inside the log");
  if (s.guards.truncation_by_epoch) {
    s.require(offset >= s.reply_end_offset(reply) ||
                  s.record_epoch(follower, offset) > s.reply_diverging_epoch(reply),
              "the first record dropped is beyond the leader's answer");
  }
  s.log_end_offset.at(follower) = offset;
  s.high_watermark.at(follower) = least(s.high_watermark(follower), offset);
}

// ---- Steps that exist only without a guard ----

// Without `controller_checks_partition_epoch`, a copy of any earlier proposal can still arrive.
template <class D, class Set>
void accept_earlier_proposal(State<D>& s, const Set& isr) {
  s.require(s.has_leader(s.leader_epoch()) && isr(s.leader_of(s.leader_epoch())),
            "the proposal names the leader");
  publish(s, s.leader_epoch(), isr);
}

// Without `truncation_by_epoch`: what followers did on a change of leader before KIP-101.
template <class D>
void truncate_to_high_watermark(State<D>& s, Value<D> follower) {
  s.require(s.running(follower) && !s.leads(follower), "the broker follows");
  s.log_end_offset.at(follower) = s.high_watermark(follower);
}

// ---- The start: empty logs, and everyone knows who leads epoch 0 ----

template <class D, class Set>
void boot(State<D>& s, Value<D> leader, const Set& isr, Value<D> min_isr, Value<D> elr_enabled) {
  s.min_isr.at() = min_isr;
  s.elr_enabled.at() = elr_enabled;
  s.has_leader.at(0) = true;
  s.leader_of.at(0) = leader;
  write_metadata(s, 0, 0, isr, isr);
  s.running.at() = true;
  s.awaited.at() = unknown;
  s.progress.at() = unknown;
  s.leads.at(leader) = true;
  history::epoch_started(s, leader);
  s.require(isr(leader) && min_isr >= 1 && min_isr <= s.isr_size_at(0),
            "the first ISR has the leader and its minimum size");
}

}  // namespace tidemark::spec
