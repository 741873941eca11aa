package tidemark.kafka;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.Map;

/** The settings of one run. */
public record Settings(
    int brokers,
    int replicationFactor,
    int minInSyncReplicas,
    boolean uncleanLeaderElection,
    boolean eligibleLeaderReplicas,
    int replicaLagTimeMaxMs,
    int segmentBatches) {

  static Settings of(JsonNode settings) {
    return new Settings(
        settings.required("brokers").asInt(),
        settings.required("replication.factor").asInt(),
        settings.required("min.insync.replicas").asInt(),
        settings.required("unclean.leader.election.enable").asBoolean(),
        settings.required("eligible.leader.replicas.version").asInt() > 0,
        settings.required("replica.lag.time.max.ms").asInt(),
        settings.required("segment.batches").asInt());
  }

  /** The topic's configuration, which brokers and the controller both read from the metadata. */
  public Map<String, String> topicConfig() {
    var config = new HashMap<String, String>();
    config.put("min.insync.replicas", Integer.toString(minInSyncReplicas));
    config.put("unclean.leader.election.enable", Boolean.toString(uncleanLeaderElection));
    if (segmentBatches > 0) {
      config.put(Release.SEGMENT_BYTES, Integer.toString(segmentBatches * Batch.BYTES));
    }
    return config;
  }
}
