package tidemark.kafka;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import kafka.log.UnifiedLog;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.record.FileRecords;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.Records;
import org.apache.kafka.common.record.SimpleRecord;
import org.apache.kafka.common.replica.ClientMetadata;
import org.apache.kafka.common.utils.AppInfoParser;
import org.apache.kafka.common.utils.Exit;
import org.apache.kafka.common.utils.LogContext;
import org.apache.kafka.image.MetadataDelta;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.server.storage.log.FetchIsolation;
import org.apache.kafka.server.storage.log.FetchParams;
import org.apache.kafka.storage.internals.log.EpochEntry;

/** The classes and signatures that move between releases, as Kafka 4.0 has them. */
public final class Release {
  static final String PRESET = "kafka-4.0";
  static final String SEGMENT_BYTES = "segment.bytes";

  private Release() {}

  public static LogContext logContext() {
    return new LogContext();
  }

  static String version() {
    return AppInfoParser.getVersion();
  }

  /** Closes the log's files without the snapshot and the bookkeeping of a clean stop. */
  static Runnable closerOf(UnifiedLog log) {
    return log::closeHandlers;
  }

  static void makeExitThrow() {
    Exit.setHaltProcedure(KafkaLog::refuseExit);
    Exit.setExitProcedure(KafkaLog::refuseExit);
  }

  static MetadataDelta deltaFrom(MetadataImage image) {
    return new MetadataDelta(image);
  }

  static FetchParams fetchParams(
      int replica, long brokerEpoch, FetchIsolation isolation, Optional<ClientMetadata> client) {
    short version = ApiKeys.FETCH.latestVersion();
    return new FetchParams(
        version, replica, brokerEpoch, 0, 0, Integer.MAX_VALUE, isolation, client);
  }

  static List<Number> pairOf(EpochEntry entry) {
    return List.of(entry.epoch, entry.startOffset);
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
