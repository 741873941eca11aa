package tidemark.kafka;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.server.metrics.KafkaYammerMetrics;

/** Speaks the adapter protocol (docs/adapter-protocol.md) for a {@link Cluster}. */
public final class Main {
  private static final int PROTOCOL_VERSION = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path root;
  private Cluster cluster;

  private Main(Path root) {
    this.root = root;
  }

  public static void main(String[] arguments) throws Exception {
    var replies = new FileOutputStream(FileDescriptor.out);
    System.setOut(System.err);
    try {
      KafkaLog.install();
      Release.makeExitThrow();
      KafkaYammerMetrics.INSTANCE.configure(Map.of("metrics.jmx.exclude", ".*"));
      if (arguments.length == 0) {
        new Main(Directories.scratch()).serve(replies);
      } else if (arguments.length == 2 && arguments[0].equals("--keep")) {
        new Main(Directories.fresh(Path.of(arguments[1]))).serve(replies);
      } else if (arguments.length == 2 && arguments[0].equals("--load")) {
        send(replies, StoredLog.load(Path.of(arguments[1])));
      } else {
        throw new IllegalArgumentException("give no option, --build, --keep DIR or --load DIR");
      }
    } catch (IllegalArgumentException | IOException error) {
      System.err.println("kafka adapter: " + error.getMessage());
      System.exit(2);
    }
    System.exit(0);
  }

  private void serve(OutputStream replies) throws IOException {
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      send(replies, answer(line));
    }
  }

  private static void send(OutputStream replies, String reply) throws IOException {
    replies.write((reply + "\n").getBytes(StandardCharsets.UTF_8));
  }

  private String answer(String line) throws IOException {
    try {
      JsonNode request = JSON.readTree(line);
      String reply =
          switch (request.path("type").asText()) {
            case "hello" -> hello();
            case "reset" -> reset(Settings.of(request.required("settings")));
            case "step" -> step(request);
            default -> throw new IllegalArgumentException("type must be hello, reset or step");
          };
      KafkaLog.throwIfErrorLogged();
      return reply;
    } catch (Exception error) {
      error.printStackTrace();
      return JSON.writeValueAsString(Map.of("failure", error.toString()));
    }
  }

  private static String hello() throws IOException {
    List<String> steps = Arrays.stream(StepKind.values()).map(Json::nameOf).toList();
    return JSON.writeValueAsString(
        Map.of(
            "version",
            PROTOCOL_VERSION,
            "name",
            "Apache Kafka " + Release.version(),
            "protocol",
            Release.PRESET,
            "steps",
            steps,
            "fields",
            Observer.FIELDS));
  }

  private String reset(Settings settings) throws Exception {
    if (cluster != null) {
      cluster.discard();
      cluster = null;
    }
    Directories.empty(root);
    KafkaLog.forgetErrors();
    cluster = new Cluster(settings, root);
    return cluster.observeAll();
  }

  private String step(JsonNode step) throws Exception {
    if (cluster == null) {
      throw new IllegalStateException("a reset must come before the first step");
    }
    return cluster.step(step);
  }
}
