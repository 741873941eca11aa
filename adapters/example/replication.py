"""A small implementation of Kafka's partition replication, with no I/O and no clock.

It has followers that fetch, a high watermark, an ISR, leader epochs and clean elections. It has
no eligible leader replicas, reassignment or retention, and its disk never loses a record.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

NOBODY = 0
UNKNOWN = -1
NEVER = float("-inf")


class Batch(NamedTuple):
    base_offset: int
    records: int
    leader_epoch: int
    write: int

    @property
    def end_offset(self) -> int:
        return self.base_offset + self.records


class Config(NamedTuple):
    min_isr: int
    lag_ms_max: int
    # The bug: Kafka did this until KIP-101. A follower's high watermark trails the leader's, so
    # the cut can remove records that are already acknowledged.
    truncate_to_high_watermark: bool


class Metadata(NamedTuple):
    """One entry of the controller's log: the whole state after a change."""

    replicas: tuple[int, ...] = ()
    isr: frozenset[int] = frozenset()
    leader: int = NOBODY
    leader_epoch: int = UNKNOWN
    partition_epoch: int = UNKNOWN
    fenced: frozenset[int] = frozenset()
    broker_epochs: tuple[int, ...] = ()


class FetchRequest(NamedTuple):
    leader_epoch: int
    offset: int
    last_epoch: int
    broker_epoch: int


class Reply(NamedTuple):
    error: str = "NONE"
    offset: int = UNKNOWN
    diverging_epoch: int = UNKNOWN
    high_watermark: int = UNKNOWN
    batches: tuple[Batch, ...] = ()


class Proposal(NamedTuple):
    leader_epoch: int
    partition_epoch: int
    members: dict[int, int]  # the new ISR, each with its broker epoch


@dataclass
class Log:
    """All that survives a crash."""

    batches: list[Batch] = field(default_factory=list)
    epoch_cache: list[tuple[int, int]] = field(default_factory=list)  # epoch, start offset

    @property
    def end_offset(self) -> int:
        return self.batches[-1].end_offset if self.batches else 0

    @property
    def last_epoch(self) -> int:
        return self.epoch_cache[-1][0] if self.epoch_cache else UNKNOWN

    def forget_empty_epoch(self) -> None:
        self.epoch_cache = [entry for entry in self.epoch_cache if entry[1] < self.end_offset]

    def begin_epoch(self, epoch: int) -> None:
        self.forget_empty_epoch()
        self.epoch_cache.append((epoch, self.end_offset))

    def append(self, batch: Batch) -> None:
        if batch.leader_epoch != self.last_epoch:
            self.begin_epoch(batch.leader_epoch)
        self.batches.append(batch)

    def truncate(self, offset: int) -> None:
        self.batches = [batch for batch in self.batches if batch.end_offset <= offset]
        self.forget_empty_epoch()

    def read(self, offset: int) -> tuple[Batch, ...]:
        return tuple(batch for batch in self.batches if batch.end_offset > offset)

    def end_of_epoch(self, epoch: int) -> tuple[int, int]:
        """The latest epoch here that is not above `epoch`, and the offset at which it ends."""
        known = [each for each, _ in self.epoch_cache if each <= epoch]
        later = [start for each, start in self.epoch_cache if each > epoch]
        return max(known, default=epoch), min(later, default=self.end_offset)


class Controller:
    def __init__(self, brokers: int, replication_factor: int) -> None:
        replicas = tuple(range(1, replication_factor + 1))
        self.log = [Metadata(replicas, frozenset(replicas), 1, 0, 0, frozenset(), (1,) * brokers)]

    @property
    def state(self) -> Metadata:
        return self.log[-1]

    def register(self, broker: int) -> int:
        epochs = list(self.state.broker_epochs)
        epochs[broker - 1] += 1
        self.log.append(self.state._replace(broker_epochs=tuple(epochs)))
        return epochs[broker - 1]

    def fence(self, broker: int) -> None:
        # The last member stays in the ISR: nobody else is known to hold all that is committed.
        isr = self.state.isr - {broker} or self.state.isr
        self._commit(self.state._replace(fenced=self.state.fenced | {broker}, isr=isr))

    def unfence(self, broker: int) -> None:
        self._commit(self.state._replace(fenced=self.state.fenced - {broker}))

    def alter_partition(self, proposal: Proposal) -> str:
        if proposal.leader_epoch < self.state.leader_epoch:
            return "FENCED_LEADER_EPOCH"
        if proposal.partition_epoch < self.state.partition_epoch:
            return "INVALID_UPDATE_VERSION"
        for member, epoch in proposal.members.items():
            # The leader knows no epoch for a member that has yet to fetch from it.
            restarted = epoch not in (UNKNOWN, self.state.broker_epochs[member - 1])
            if restarted or member in self.state.fenced:
                return "INELIGIBLE_REPLICA"
        self._commit(self.state._replace(isr=frozenset(proposal.members)))
        return "NONE"

    def _commit(self, new: Metadata) -> None:
        old = self.state
        candidates = [each for each in new.replicas if each in new.isr - new.fenced]
        if new.leader not in candidates:
            new = new._replace(leader=candidates[0] if candidates else NOBODY)
        if new.leader != old.leader:
            new = new._replace(leader_epoch=old.leader_epoch + 1)
        if new.leader != old.leader or new.isr != old.isr:
            new = new._replace(partition_epoch=old.partition_epoch + 1)
        self.log.append(new)


@dataclass
class Progress:
    """What a leader knows of one follower."""

    offset: int = UNKNOWN
    broker_epoch: int = UNKNOWN
    caught_up_time: float = NEVER
    fetch_time: float = NEVER
    leader_end_at_fetch: int = 0


class Broker:
    """One process. A restart makes a new one around the old log."""

    def __init__(self, number: int, config: Config, log: Log) -> None:
        self.id = number
        self.config = config
        self.log = log
        log.forget_empty_epoch()
        self.broker_epoch = UNKNOWN
        self.high_watermark = 0
        self.image = Metadata()  # the last metadata applied
        self.partition = Metadata()  # ahead of the image after an AlterPartition reply
        self.fetching = False
        self.epoch_start_offset = 0
        self.progress: dict[int, Progress] = {}
        self.pending: Proposal | None = None
        self.in_flight: Proposal | None = None  # may outlive `pending`, and blocks the next
        self.waiting: list[Batch] = []
        self.produce_replies: list[tuple[int, str, int]] = []

    @property
    def leads(self) -> bool:
        return self.partition.leader == self.id

    @property
    def isr(self) -> frozenset[int]:
        return self.partition.isr if self.leads else frozenset()

    @property
    def maximal_isr(self) -> frozenset[int]:
        """The controller may already have admitted a proposed member, and can then elect it."""
        return self.isr.union(self.pending.members) if self.pending else self.isr

    def apply_metadata(self, image: Metadata, now: int) -> None:
        self.image = image
        if self.id not in image.replicas or image.partition_epoch <= self.partition.partition_epoch:
            return
        new_epoch = image.leader_epoch > self.partition.leader_epoch
        self.partition = image
        self.pending = None
        if self.leads:
            if new_epoch:
                self._begin_leading(now)
            self._advance_high_watermark(now)
        elif new_epoch:
            self._begin_following()

    def _begin_leading(self, now: int) -> None:
        self.fetching = False
        self.epoch_start_offset = self.log.end_offset
        self.log.begin_epoch(self.partition.leader_epoch)
        self.progress = {
            follower: Progress(caught_up_time=now if follower in self.isr else NEVER)
            for follower in self.partition.replicas
            if follower != self.id
        }

    def _begin_following(self) -> None:
        while self.waiting:
            self.answer_oldest_write("NOT_LEADER_OR_FOLLOWER")
        self.fetching = self.partition.leader != NOBODY
        has_tail = self.high_watermark < self.log.end_offset
        if self.config.truncate_to_high_watermark and has_tail:
            self._truncate(self.high_watermark)

    # Clients.

    def produce(self, write: int, records: int, acks: str, now: int) -> None:
        batch = Batch(self.log.end_offset, records, self.partition.leader_epoch, write)
        if not self.leads:
            if acks != "0":
                self.produce_replies.append((write, "NOT_LEADER_OR_FOLLOWER", UNKNOWN))
        elif acks == "all" and len(self.isr) < self.config.min_isr:
            self.produce_replies.append((write, "NOT_ENOUGH_REPLICAS", UNKNOWN))
        else:
            self.log.append(batch)
            if acks == "all":
                self.waiting.append(batch)
            elif acks == "1":
                self.produce_replies.append((write, "NONE", batch.base_offset))
            self._advance_high_watermark(now)

    def answer_oldest_write(self, error: str) -> None:
        batch = self.waiting.pop(0)
        offset = batch.base_offset if error == "NONE" else UNKNOWN
        self.produce_replies.append((batch.write, error, offset))

    # The leader.

    def serve_fetch(self, follower: int, request: FetchRequest, limit: int, now: int) -> Reply:
        if request.leader_epoch < self.partition.leader_epoch:
            return Reply("FENCED_LEADER_EPOCH")
        if request.leader_epoch > self.partition.leader_epoch:
            return Reply("UNKNOWN_LEADER_EPOCH")
        if request.last_epoch != UNKNOWN:
            epoch, end_offset = self.log.end_of_epoch(request.last_epoch)
            if epoch < request.last_epoch or end_offset < request.offset:
                return Reply(diverging_epoch=epoch, offset=end_offset)
        batches = self.log.read(request.offset)[:limit]
        reply = Reply(high_watermark=self.high_watermark, batches=batches)
        self._record_fetch(follower, request, now)
        return reply

    def _record_fetch(self, follower: int, request: FetchRequest, now: int) -> None:
        last = self.progress[follower]
        progress = Progress(
            request.offset, request.broker_epoch, last.caught_up_time, now, self.log.end_offset
        )
        if request.offset >= self.log.end_offset:
            progress.caught_up_time = now
        elif request.offset >= last.leader_end_at_fetch:
            progress.caught_up_time = max(last.caught_up_time, last.fetch_time)
        self.progress[follower] = progress
        if follower not in self.isr and self._may_join(follower, now):
            self._propose(self.isr | {follower})
        if request.offset != last.offset:
            self._advance_high_watermark(now)

    def _is_caught_up(self, follower: int, now: int) -> bool:
        progress = self.progress[follower]
        recently = now - progress.caught_up_time <= self.config.lag_ms_max
        return recently or progress.offset == self.log.end_offset

    def _is_eligible(self, follower: int) -> bool:
        epoch = self.image.broker_epochs[follower - 1]
        return self.progress[follower].broker_epoch == epoch and follower not in self.image.fenced

    def _may_join(self, follower: int, now: int) -> bool:
        # A new leader's high watermark may trail what its predecessor committed.
        committed_at_most = max(self.high_watermark, self.epoch_start_offset)
        return (
            self._is_eligible(follower)
            and self.progress[follower].offset >= committed_at_most
            and (len(self.isr) >= self.config.min_isr or self._is_caught_up(follower, now))
        )

    def _advance_high_watermark(self, now: int) -> None:
        if len(self.isr) < self.config.min_isr:
            return
        # An outsider that keeps up is waited for, or it could never join a busy partition.
        offsets = [
            progress.offset
            for follower, progress in self.progress.items()
            if follower in self.maximal_isr
            or (self._is_caught_up(follower, now) and self._is_eligible(follower))
        ]
        self.high_watermark = max(self.high_watermark, min([self.log.end_offset, *offsets]))
        while self.waiting and self.waiting[0].end_offset <= self.high_watermark:
            self.answer_oldest_write("NONE")

    def check_lag(self, now: int) -> None:
        laggards = {each for each in self.isr - {self.id} if not self._is_caught_up(each, now)}
        if laggards:
            self._propose(self.isr - laggards)
        self._advance_high_watermark(now)

    def _propose(self, isr: frozenset[int]) -> None:
        if self.pending or self.in_flight:
            return
        members = {each: self.progress[each].broker_epoch for each in isr - {self.id}}
        members[self.id] = self.broker_epoch
        self.pending = self.in_flight = Proposal(
            self.partition.leader_epoch, self.partition.partition_epoch, members
        )

    def handle_decision(self, error: str, state: Metadata, now: int) -> None:
        self.in_flight = None
        if self.pending is None:
            return
        if error == "NONE":
            self.partition = state
            self.pending = None
            self._advance_high_watermark(now)
        elif error == "INELIGIBLE_REPLICA":
            self.pending = None
        # Any other error means that newer metadata is on its way, and that settles the proposal.

    # The follower.

    def next_fetch(self) -> FetchRequest:
        return FetchRequest(
            self.partition.leader_epoch, self.log.end_offset, self.log.last_epoch, self.broker_epoch
        )

    def handle_fetch_reply(self, request: FetchRequest, reply: Reply) -> None:
        if not self.fetching or request.leader_epoch != self.partition.leader_epoch:
            return
        if reply.error == "FENCED_LEADER_EPOCH":
            self.fetching = False
        elif reply.diverging_epoch != UNKNOWN:
            epoch, own_end = self.log.end_of_epoch(reply.diverging_epoch)
            same_epoch = epoch == reply.diverging_epoch
            self._truncate(min(own_end, reply.offset) if same_epoch else own_end)
        elif reply.error == "NONE":
            for batch in reply.batches:
                self.log.append(batch)
            self.high_watermark = min(reply.high_watermark, self.log.end_offset)

    def _truncate(self, offset: int) -> None:
        self.log.truncate(offset)
        self.high_watermark = min(self.high_watermark, self.log.end_offset)
