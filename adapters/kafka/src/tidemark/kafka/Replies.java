package tidemark.kafka;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.FetchRequest;

/** What the current step shows besides state: its request, its reply and the answered writes. */
final class Replies {
  private final SortedMap<Integer, List<Object>> produced = new TreeMap<>();
  private Json request = new Json();
  private Json reply = new Json();

  void produced(int write, Errors error, long offset) {
    produced.put(
        write, List.of(write, Json.quote(error.name()), error == Errors.NONE ? offset : -1));
  }

  void sent(FetchChannel.Request sent) {
    FetchRequest.PartitionData data = sent.partitionData();
    request
        .put("leader_epoch", data.currentLeaderEpoch.orElse(-1))
        .put("offset", data.fetchOffset)
        .put("last_epoch", data.lastFetchedEpoch.orElse(-1))
        .put("broker_epoch", sent.message().replicaEpoch())
        .put("log_start_offset", data.logStartOffset);
  }

  void error(Errors error) {
    reply.put("error", Json.quote(error.name()));
  }

  Json reply() {
    return reply;
  }

  void moveTo(Json observation) {
    if (!produced.isEmpty()) {
      observation.put("produce_replies", produced.values());
      produced.clear();
    }
    if (!request.isEmpty()) {
      observation.put("request", request);
      request = new Json();
    }
    if (!reply.isEmpty()) {
      observation.put("reply", reply);
      reply = new Json();
    }
  }
}
