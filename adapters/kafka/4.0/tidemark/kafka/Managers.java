package tidemark.kafka;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import kafka.log.LogManager;
import kafka.server.DefaultAlterPartitionManager;
import kafka.server.QuotaFactory;
import kafka.server.RemoteLeaderEndPoint;
import kafka.server.ReplicaFetcherManager;
import kafka.server.ReplicaFetcherThread;
import kafka.server.ReplicaManager;
import kafka.server.ReplicationQuotaManager;
import kafka.server.metadata.KRaftMetadataCache;
import org.apache.kafka.clients.FetchSessionHandler;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.requests.FetchRequest;
import org.apache.kafka.common.requests.ProduceResponse.PartitionResponse;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.server.DelayedActionQueue;
import org.apache.kafka.server.common.DirectoryEventHandler;
import org.apache.kafka.server.common.KRaftVersion;
import org.apache.kafka.server.common.RequestLocal;
import org.apache.kafka.server.config.ReplicationQuotaManagerConfig;
import org.apache.kafka.server.network.BrokerEndPoint;
import org.apache.kafka.server.quota.QuotaType;
import org.apache.kafka.storage.internals.log.AppendOrigin;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** Puts a broker's managers together as BrokerServer does in Kafka 4.0, but starts no thread. */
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
        LogManager.apply(
            config,
            CollectionConverters.asScala(List.<String>of()),
            metadataCache,
            scheduler,
            clock,
            TOPIC_STATS,
            directoryFailures,
            true);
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
            new DefaultAlterPartitionManager(
                controllerChannel, scheduler, clock, id, () -> brokerEpoch),
            TOPIC_STATS,
            new AtomicBoolean(),
            produceTimer.purgatory("Produce"),
            otherTimer.purgatory("Fetch"),
            otherTimer.purgatory("DeleteRecords"),
            otherTimer.purgatory("RemoteFetch"),
            otherTimer.purgatory("RemoteListOffsets"),
            otherTimer.purgatory("ShareFetch"),
            Option.empty(),
            () -> brokerEpoch,
            Option.empty(),
            DirectoryEventHandler.NOOP,
            new DelayedActionQueue()) {
          @Override
          public ReplicaFetcherManager createReplicaFetcherManager(
              Metrics metrics, Time time, Option<String> prefix, ReplicationQuotaManager quota) {
            return new Fetchers(this);
          }
        };
  }

  final void loadLogs(MetadataImage image) throws Exception {
    logManager.startup(
        CollectionConverters.asScala(Set.of(Names.TOPIC)),
        log -> {
          logClosers.add(Release.closerOf(log));
          return LogManager.isStrayKraftReplica(config.nodeId(), image.topics(), log);
        });
  }

  final void unlockDirectory() throws IOException {
    logManager.dirLocks().head().destroy();
  }

  final void roll() throws IOException {
    replicaManager.localLogOrException(Names.PARTITION).roll(Option.empty());
  }

  final void append(short acks, ByteBuffer batch, Consumer<PartitionResponse> onReply) {
    replicaManager.appendRecords(
        Integer.MAX_VALUE,
        acks,
        false,
        AppendOrigin.CLIENT,
        CollectionConverters.asScala(Map.of(Names.PARTITION, Release.recordsIn(batch))),
        callback(replies -> onReply.accept(replies.apply(Names.PARTITION))),
        Option.empty(),
        callback(statistics -> {}),
        RequestLocal.noCaching(),
        replicaManager.defaultActionQueue(),
        CollectionConverters.asScala(Map.of()));
  }

  private final class Fetchers extends ReplicaFetcherManager {
    Fetchers(ReplicaManager owner) {
      super(
          config,
          owner,
          METRICS,
          clock,
          Option.empty(),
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
            public scala.collection.Map<TopicPartition, FetchResponseData.PartitionData> fetch(
                FetchRequest.Builder request) {
              return CollectionConverters.asScala(channel.exchange(request));
            }
          };
      return channel.attach(
          new ReplicaFetcherThread(
              "fetcher",
              leader,
              config,
              failedPartitions(),
              replicaManager(),
              NO_QUOTA,
              "",
              metadataCache::metadataVersion) {
            @Override
            public void start() {}
          });
    }

    /** Every fetcher lives on, as one does that also serves other partitions. */
    @Override
    public void shutdownIdleFetcherThreads() {}
  }
}
