package tidemark.kafka;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Watches Kafka's own log. Kafka catches most exceptions and only logs them, so a logged error
 * fails the step. If TIDEMARK_KAFKA_LOG names a file, everything from INFO up is appended to it.
 */
final class KafkaLog extends Handler {
  private static final List<String> EXPECTED_ERRORS =
      List.of(
          // A fetcher gives up on the partition. The harness compares that as `fetching`.
          "Unexpected error occurred while processing data",
          // A refused write, which the harness compares as its reply.
          "NotEnoughReplicasException",
          // Kafka says this whenever a reassignment brings a broker a replica of a known topic.
          "to exist, but it was missing. Creating...");

  private static volatile LogRecord firstError;

  // Null unless the user asked for the log.
  private final PrintStream copy;

  private KafkaLog(PrintStream copy) {
    this.copy = copy;
  }

  static void install() throws IOException {
    String path = System.getenv().getOrDefault("TIDEMARK_KAFKA_LOG", "");
    PrintStream copy =
        path.isEmpty()
            ? null
            : new PrintStream(new FileOutputStream(path, true), true, StandardCharsets.UTF_8);
    LogManager.getLogManager().reset();
    Logger root = Logger.getLogger("");
    root.setLevel(copy == null ? Level.SEVERE : Level.INFO);
    root.addHandler(new KafkaLog(copy));
  }

  static void forgetErrors() {
    firstError = null;
  }

  static void throwIfErrorLogged() {
    LogRecord error = firstError;
    if (error != null) {
      forgetErrors();
      throw new IllegalStateException("Kafka logged: " + textOf(error), error.getThrown());
    }
  }

  /** Stands in for the exit by which a broker answers a fatal error. */
  static void refuseExit(int status, String message) {
    throw new IllegalStateException("Kafka tried to exit with status " + status + ": " + message);
  }

  private static String textOf(LogRecord record) {
    return record.getMessage() + (record.getThrown() == null ? "" : ": " + record.getThrown());
  }

  @Override
  public void publish(LogRecord record) {
    if (copy != null) {
      copy.println(record.getLevel() + " " + textOf(record));
    }
    if (record.getLevel() == Level.SEVERE
        && firstError == null
        && EXPECTED_ERRORS.stream().noneMatch(textOf(record)::contains)) {
      firstError = record;
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
