// The follower: reconciling its log with the leader's, and copying it (Kafka's fetcher thread).
#pragma once

#include "tidemark/model/cluster.h"

namespace tidemark::model {

// Called in each new leader epoch that has a leader.
void start_fetching(const Broker& follower, bool leader_changed);
void stop_fetching(const Broker& broker);

FetchRequest next_request(const Broker& follower);
void handle_fetch_reply(const Broker& follower, BrokerId source, const FetchChannel& channel);

}  // namespace tidemark::model
