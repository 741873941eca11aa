package tidemark.kafka;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import kafka.server.KafkaConfig;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.server.network.BrokerEndPoint;
import org.apache.kafka.storage.internals.log.LogDirFailureChannel;
import org.apache.kafka.storage.log.metrics.BrokerTopicStats;
import scala.Function1;
import scala.runtime.BoxedUnit;

/**
 * What a broker process is given in place of threads and sockets. It is the same in all releases.
 */
abstract class Wiring {
  static final BrokerTopicStats TOPIC_STATS = new BrokerTopicStats(false);
  static final Metrics METRICS = new Metrics();

  // Parsing a configuration costs more than booting a broker.
  private static final Map<List<Object>, KafkaConfig> CONFIGS = new HashMap<>();
  private static final int CONFIGS_MAX = 100;

  final KafkaConfig config;
  final Time clock;
  final ManualScheduler scheduler = new ManualScheduler();
  final ManualTimer produceTimer = new ManualTimer();
  final ManualTimer otherTimer = new ManualTimer();
  final ControllerChannel controllerChannel = new ControllerChannel();
  final SortedMap<Integer, FetchChannel> fetchChannels = new TreeMap<>();
  final LogDirFailureChannel directoryFailures = new LogDirFailureChannel(1);

  /** Closes the files of each log that the process has opened. */
  final List<Runnable> logClosers = new ArrayList<>();

  long brokerEpoch = -1;

  Wiring(int id, Path directory, int replicaLagTimeMaxMs, Time clock) {
    this.clock = clock;
    if (CONFIGS.size() > CONFIGS_MAX) {
      CONFIGS.clear();
    }
    config =
        CONFIGS.computeIfAbsent(
            List.of(id, directory, replicaLagTimeMaxMs),
            key -> configOf(id, directory, replicaLagTimeMaxMs));
  }

  final FetchChannel openChannel(BrokerEndPoint source) {
    var channel = new FetchChannel(source);
    fetchChannels.put(source.id(), channel);
    return channel;
  }

  static <T> Function1<T, BoxedUnit> callback(Consumer<T> consumer) {
    return value -> {
      consumer.accept(value);
      return BoxedUnit.UNIT;
    };
  }

  private static KafkaConfig configOf(int id, Path directory, int replicaLagTimeMaxMs) {
    var values = new HashMap<String, Object>();
    values.put("node.id", id);
    values.put("log.dirs", directory.toString());
    values.put("replica.lag.time.max.ms", replicaLagTimeMaxMs);
    // KafkaConfig insists on these. Nothing listens or connects.
    values.put("process.roles", "broker");
    values.put("listeners", Names.LISTENER + "://127.0.0.1:9092");
    values.put("controller.listener.names", "CONTROLLER");
    values.put("controller.quorum.voters", "0@127.0.0.1:9093");
    // Fetches are never parked, and a back-off would be measured on the wall clock.
    values.put("replica.fetch.wait.max.ms", 0);
    values.put("replica.fetch.backoff.ms", 0);
    // The defaults cost a thread, a buffer of 128 MiB, and 10 MiB for each index.
    values.put("log.cleaner.enable", false);
    values.put("log.index.size.max.bytes", 4096);
    return new KafkaConfig(values, false);
  }
}
