#include "tidemark/model/life_cycle.h"

#include <algorithm>
#include <utility>

#include "tidemark/model/controller.h"
#include "tidemark/model/log.h"
#include "tidemark/model/metadata.h"
#include "tidemark/model/network.h"

namespace tidemark::model {
namespace {

void swap_log_with_disk(const Broker& broker) {
  std::swap(static_cast<LogView&>(broker.view), broker.state.disk.log);
}

}  // namespace

void boot_broker(const Broker& broker) {
  BrokerView& view = broker.view;
  lose_disk(broker);
  view.late_alter = false;
  view.late_fetch = no_broker;
  if (broker.id > broker.cluster.settings.brokers) return;
  view.status = Status::serving;
  view.broker_epoch = broker.cluster.seen.controller.broker_epochs[broker.id];
  load_metadata(broker);
}

void start_process(const Broker& broker) {
  broker.view.status = Status::starting;
  broker.state.previous_epoch = std::exchange(broker.state.disk.clean_stop_marker, unknown);
  swap_log_with_disk(broker);
  recover_log(broker, broker.state.previous_epoch != unknown);
  if (takes_role_unregistered(broker.rules)) load_metadata(broker);
}

void register_with_controller(const Broker& broker) {
  broker.view.broker_epoch =
      register_broker(broker.cluster, broker.id, broker.state.previous_epoch);
  broker.state.previous_epoch = unknown;
  broker.view.status = Status::registered;
  if (takes_role_unregistered(broker.rules)) {
    apply_metadata(broker, unlimited);
  } else {
    load_metadata(broker);
  }
}

void become_unfenced(const Broker& broker) {
  unfence_broker(broker.cluster, broker.id);
  broker.view.status = Status::serving;
}

void begin_controlled_shutdown(const Broker& broker) {
  broker.view.status = Status::shutting_down;
  shut_down_broker(broker.cluster, broker.id);
}

void stop_cleanly(const Broker& broker) {
  flush_log(broker.view);
  checkpoint_offsets(broker);
  // An unregistered broker writes a marker too, which matches no broker epoch.
  broker.state.disk.clean_stop_marker = std::max(broker.view.broker_epoch, 0);
  kill_process(broker);
}

void kill_process(const Broker& broker) {
  BrokerView& view = broker.view;
  abandon_requests(broker);
  forget_role(broker);
  swap_log_with_disk(broker);
  view.status = Status::stopped;
  view.broker_epoch = unknown;
  view.metadata_offset = 0;
  view.fetch_requests = view.fetch_replies = {};
  view.alter = InFlight::none;
  view.waiting_writes = 0;
  broker.state.waiting.clear();
  broker.state.last_sequence = 0;
  broker.state.previous_epoch = unknown;
}

void lose_power(const Broker& broker, int unflushed_batches_kept) {
  kill_process(broker);
  if (keep_unflushed_batches(broker.state.disk.log, unflushed_batches_kept)) {
    broker.note(Event::power_loss_drops_records);
  }
}

void lose_disk(const Broker& broker) {
  if (broker.view.running()) kill_process(broker);
  Disk& disk = broker.state.disk;
  erase_log(disk.log);
  disk.high_watermark_checkpoint = disk.log_start_checkpoint = 0;
  disk.clean_stop_marker = unknown;
}

}  // namespace tidemark::model
