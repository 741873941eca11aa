package tidemark.kafka;

import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * The ids that a real cluster draws at random. They are fixed, so that steps alone decide a run.
 */
public final class Names {
  public static final String CLUSTER_ID = new Uuid(1, 1).toString();
  public static final String LISTENER = "PLAINTEXT";
  public static final String TOPIC = "tidemark";
  public static final Uuid TOPIC_ID = new Uuid(2, 1);
  public static final TopicPartition PARTITION = new TopicPartition(TOPIC, 0);
  public static final TopicIdPartition ID_PARTITION = new TopicIdPartition(TOPIC_ID, PARTITION);

  private Names() {}

  public static Uuid directory(int broker) {
    return new Uuid(3, broker);
  }

  /** The controller knows of two directories, so that a replica can be said to move. */
  public static Uuid spareDirectory(int broker) {
    return new Uuid(3, -broker);
  }

  public static Uuid incarnation(int broker, long brokerEpoch) {
    return new Uuid(3 + broker, brokerEpoch);
  }
}
