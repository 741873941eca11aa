package tidemark.kafka;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import kafka.server.RemoteLeaderEndPoint;
import kafka.server.ReplicaFetcherManager;
import kafka.server.ReplicaFetcherThread;
import kafka.server.ReplicaManager;
import org.apache.kafka.clients.FetchSessionHandler;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.requests.FetchRequest;
import org.apache.kafka.common.requests.ProduceResponse.PartitionResponse;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.server.DelayedActionQueue;
import org.apache.kafka.server.common.DirectoryEventHandler;
import org.apache.kafka.server.common.KRaftVersion;
import org.apache.kafka.server.common.RequestLocal;
import org.apache.kafka.server.common.TransactionVersion;
import org.apache.kafka.server.config.ReplicationQuotaManagerConfig;
import org.apache.kafka.server.network.BrokerEndPoint;
import org.apache.kafka.server.partition.DefaultAlterPartitionManager;
import org.apache.kafka.server.quota.QuotaFactory;
import org.apache.kafka.server.quota.QuotaType;
import org.apache.kafka.server.quota.ReplicationQuotaManager;
import org.apache.kafka.storage.internals.log.AppendOrigin;
import org.apache.kafka.storage.internals.log.LogManager;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** Puts a broker's managers together as BrokerServer does in Kafka 4.4, but starts no thread. */
abstract class Managers extends Wiring {
  // It throttles no partition.
  static final ReplicationQuotaManager NO_QUOTA =
      new ReplicationQuotaManager(
          new ReplicationQuotaManagerConfig(),
          METRICS,
          QuotaType.FOLLOWER_REPLICATION,
          Time.SYSTEM);

  final KRaftMetadataCache metadataCache;
  final LogManager logManager;
  final ReplicaManager replicaManager;

  Managers(int id, Path directory, int replicaLagTimeMaxMs, Time clock) {
    super(id, directory, replicaLagTimeMaxMs, clock);
    metadataCache = new KRaftMetadataCache(id, () -> KRaftVersion.KRAFT_VERSION_0);
    logManager =
        kafka.log.LogManager.apply(
            config, Set.of(), metadataCache, scheduler, clock, TOPIC_STATS, directoryFailures);
    replicaManager =
        new ReplicaManager(
            config,
            METRICS,
            clock,
            scheduler,
            logManager,
            Option.empty(),
            new QuotaFactory.QuotaManagers(
                null, null, null, null, NO_QUOTA, NO_QUOTA, NO_QUOTA, Optional.empty()),
            metadataCache,
            directoryFailures,
            new DefaultAlterPartitionManager(controllerChannel, scheduler, id, () -> brokerEpoch),
            TOPIC_STATS,
            produceTimer.purgatory("Produce"),
            otherTimer.purgatory("Fetch"),
            otherTimer.purgatory("DeleteRecords"),
            otherTimer.purgatory("RemoteFetch"),
            otherTimer.purgatory("RemoteListOffsets"),
            otherTimer.purgatory("ShareFetch"),
            () -> brokerEpoch,
            Option.empty(),
            DirectoryEventHandler.NOOP,
            new DelayedActionQueue()) {
          @Override
          public ReplicaFetcherManager createReplicaFetcherManager(
              Metrics metrics, Time time, ReplicationQuotaManager quota) {
            return new Fetchers(this);
          }
        };
  }

  final void loadLogs(MetadataImage image) throws Exception {
    logManager.startup(
        Set.of(Names.TOPIC),
        log -> {
          logClosers.add(Release.closerOf(log));
          return log.topicId()
              .map(topic -> image.topics().partitionReplicas(topic, 0))
              .map(replicas -> LogManager.isStrayReplica(replicas, config.nodeId(), log))
              .orElse(true);
        });
  }

  final void unlockDirectory() throws IOException {
    logManager.dirLocks().get(0).destroy();
  }

  final void roll() throws IOException {
    replicaManager.localLogOrException(Names.PARTITION).roll();
  }

  final void append(short acks, ByteBuffer batch, Consumer<PartitionResponse> onReply) {
    replicaManager.appendRecords(
        Integer.MAX_VALUE,
        acks,
        false,
        AppendOrigin.CLIENT,
        CollectionConverters.asScala(Map.of(Names.ID_PARTITION, Release.recordsIn(batch))),
        callback(replies -> onReply.accept(replies.get(Names.ID_PARTITION))),
        callback(statistics -> {}),
        RequestLocal.noCaching(),
        CollectionConverters.asScala(Map.of()),
        TransactionVersion.TV_UNKNOWN);
  }

  private final class Fetchers extends ReplicaFetcherManager {
    Fetchers(ReplicaManager owner) {
      super(
          config,
          owner,
          METRICS,
          clock,
          NO_QUOTA,
          metadataCache::metadataVersion,
          () -> brokerEpoch);
    }

    @Override
    public ReplicaFetcherThread createFetcherThread(int fetcherId, BrokerEndPoint source) {
      FetchChannel channel = openChannel(source);
      var leader =
          new RemoteLeaderEndPoint(
              "",
              channel,
              new FetchSessionHandler(Release.logContext(), source.id()),
              config,
              replicaManager(),
              NO_QUOTA,
              metadataCache::metadataVersion,
              () -> brokerEpoch) {
            @Override
            public Map<TopicPartition, FetchResponseData.PartitionData> fetch(
                FetchRequest.Builder request) {
              return channel.exchange(request);
            }
          };
      return channel.attach(
          new ReplicaFetcherThread(
              "fetcher", leader, config, failedPartitions(), replicaManager(), NO_QUOTA, "") {
            @Override
            public void start() {}
          });
    }

    /** Every fetcher lives on, as one does that also serves other partitions. */
    @Override
    public void shutdownIdleFetcherThreads() {}
  }
}
