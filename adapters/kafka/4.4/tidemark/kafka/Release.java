package tidemark.kafka;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.FileRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Records;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.replica.ClientMetadata;
import org.apache.kafka.common.utils.internals.AppInfoParser;
import org.apache.kafka.common.utils.internals.Exit;
import org.apache.kafka.common.utils.internals.LogContext;
import org.apache.kafka.image.MetadataDelta;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.server.storage.log.FetchIsolation;
import org.apache.kafka.server.storage.log.FetchParams;
import org.apache.kafka.storage.internals.log.EpochEntry;
import org.apache.kafka.storage.internals.log.UnifiedLog;

/** The classes and signatures that move between releases, as Kafka 4.4 has them. */
public final class Release {
  static final String PRESET = "kafka-4.4";
  // segment.bytes may not be below 1 MiB.
  static final String SEGMENT_BYTES = "internal.segment.bytes";

  private Release() {}

  public static LogContext logContext() {
    return new LogContext();
  }

  static String version() {
    return AppInfoParser.getVersion();
  }

  /** Closes the log's files without the snapshot and the bookkeeping of a clean stop. */
  static Runnable closerOf(UnifiedLog log) {
    return log::closeQuietly;
  }

  static void makeExitThrow() {
    Exit.setHaltProcedure(KafkaLog::refuseExit);
    Exit.setExitProcedure(KafkaLog::refuseExit);
  }

  static MetadataDelta deltaFrom(MetadataImage image) {
    return new MetadataDelta.Builder().setImage(image).build();
  }

  static FetchParams fetchParams(
      int replica, long brokerEpoch, FetchIsolation isolation, Optional<ClientMetadata> client) {
    return new FetchParams(replica, brokerEpoch, 0, 0, Integer.MAX_VALUE, isolation, client);
  }

  static List<Number> pairOf(EpochEntry entry) {
    return List.of(entry.epoch(), entry.startOffset());
  }

  static MemoryRecords recordsIn(ByteBuffer bytes) {
    return MemoryRecords.readableRecords(bytes.duplicate());
  }

  static ByteBuffer batchOf(long timestamp, List<byte[]> values) {
    var records = values.stream().map(value -> new SimpleRecord(timestamp, value));
    return MemoryRecords.withRecords(Compression.NONE, records.toArray(SimpleRecord[]::new))
        .buffer();
  }

  static ByteBuffer bytesOf(Records records) throws IOException {
    if (records instanceof FileRecords file) {
      ByteBuffer bytes = ByteBuffer.allocate(file.sizeInBytes());
      file.readInto(bytes, 0);
      return bytes;
    }
    return ((MemoryRecords) records).buffer();
  }
}
