// Messages in flight: they are sent, delivered, lost, or delivered after the sender gave up.
#pragma once

#include "tidemark/model/cluster.h"

namespace tidemark::model {

void send_fetch(const Broker& follower);
void deliver_fetch(const Broker& follower, BrokerId source, int batches_max);
void deliver_fetch_reply(const Broker& follower, BrokerId source);
void drop_fetch(const Broker& follower, BrokerId source);
void deliver_late_fetch(const Broker& follower);
void reread_fetch_reply(const Broker& follower, BrokerId source);

void deliver_proposal(const Broker& sender);
void deliver_decision(const Broker& sender);
void drop_proposal(const Broker& sender);
void deliver_late_proposal(const Broker& sender);

// The requests of a broker that stops may still arrive.
void abandon_requests(const Broker& broker);

}  // namespace tidemark::model
