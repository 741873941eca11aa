package tidemark.kafka;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.errors.UnknownServerException;
import org.apache.kafka.common.message.AlterPartitionRequestData;
import org.apache.kafka.common.message.AlterPartitionResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.controller.SteppedController;

/** Real brokers and a real controller with one partition. Each step is one call into them. */
final class Cluster {
  private final Settings settings;
  private final ManualClock clock = new ManualClock();
  private final SteppedController controller;
  private final List<Broker> brokers = new ArrayList<>();
  private final Replies replies = new Replies();
  private final Observer observer = new Observer();
  // The brokers that the current step has reached. No other can have changed.
  private final List<Broker> touched = new ArrayList<>();

  Cluster(Settings settings, Path root) throws Exception {
    this.settings = settings;
    controller = new SteppedController(settings, clock);
    for (int id = 1; id <= settings.brokers(); id++) {
      var broker = new Broker(id, root.resolve("b" + id));
      brokers.add(broker);
      broker.start(settings, clock, controller.metadataLog());
      broker.process().brokerEpoch = controller.registration(id).epoch();
      broker.status = Broker.Status.SERVING;
    }
  }

  void discard() throws IOException {
    for (Broker broker : brokers) {
      broker.discard();
    }
  }

  String observeAll() throws IOException {
    touched.addAll(brokers);
    return finishStep();
  }

  String step(JsonNode step) throws Exception {
    try {
      take(StepKind.named(step.required("step").asText()), step);
    } catch (UnknownServerException controllerFault) {
      replies.error(Errors.UNKNOWN_SERVER_ERROR);
    }
    return finishStep();
  }

  private void take(StepKind kind, JsonNode step) throws Exception {
    switch (kind) {
      case TICK -> clock.sleep(number(step, "ms"));
      case ELECT_PREFERRED -> replies.error(controller.elect(ElectionType.PREFERRED));
      case ELECT_UNCLEAN -> replies.error(controller.elect(ElectionType.UNCLEAN));
      case REASSIGN -> replies.error(controller.reassign(numbers(step, "replicas")));
      case CANCEL_REASSIGN -> replies.error(controller.reassign(null));
      default -> brokerStep(kind, touch(number(step, "broker")), step);
    }
  }

  private void brokerStep(StepKind kind, Broker broker, JsonNode step) throws Exception {
    switch (kind) {
      case RESTART -> broker.start(settings, clock, controller.metadataLog());
      case CLEAN_STOP -> broker.stopCleanly();
      case CRASH -> broker.crash();
      case POWER_LOSS -> broker.losePower(number(step, "keep"), number(step, "torn"));
      case DISK_LOSS -> broker.loseDisk();
      case FENCE -> controller.fence(broker.id);
      case FETCH_DROP -> broker.dropFetch(number(step, "from"));
      case FETCH_LATE -> {
        serveFetch(broker.lateFetch, 0);
        broker.lateFetch = null;
      }
      case ALTER_DROP -> broker.dropAlter();
      case ALTER_LATE -> {
        serveAlter(broker.lateAlter);
        broker.lateAlter = null;
      }
      default -> processStep(kind, broker, broker.process(), step);
    }
  }

  private void processStep(StepKind kind, Broker broker, BrokerProcess process, JsonNode step)
      throws Exception {
    ControllerChannel alter = process.controllerChannel;
    switch (kind) {
      case PRODUCE ->
          process.produce(number(step, "write"), number(step, "records"), acks(step), replies);
      case PRODUCE_TIMEOUT -> process.produceTimer.expireOldest();
      case CONSUME -> process.consume(number(step, "offset"), replies);
      case LATEST_OFFSET -> process.latestOffset(replies);
      case FETCH_SEND -> replies.sent(process.fetchChannels.get(broker.leader()).send());
      case FETCH_SERVE -> {
        FetchChannel channel = process.fetchChannels.get(number(step, "from"));
        channel.answer(serveFetch(channel.request(), number(step, "batches")));
      }
      case FETCH_RECEIVE -> process.fetchChannels.get(number(step, "from")).receive();
      case CHECK_LAG -> process.partition().maybeShrinkIsr();
      case ALTER_SERVE -> alter.answer(serveAlter(alter.request()));
      case ALTER_RECEIVE -> alter.receive();
      case METADATA -> process.applyMetadata(controller.metadataLog(), number(step, "entries"));
      case REGISTER -> {
        process.brokerEpoch = controller.register(broker.id, process.previousBrokerEpoch);
        process.applyMetadata(controller.metadataLog(), Integer.MAX_VALUE);
        broker.status = Broker.Status.REGISTERED;
      }
      case UNFENCE -> {
        controller.unfence(broker.id, process.metadataOffset());
        broker.status = Broker.Status.SERVING;
      }
      case CONTROLLED_SHUTDOWN -> {
        process.replicaManager.beginControlledShutdown();
        controller.requestShutdown(broker.id, process.metadataOffset());
        broker.status = Broker.Status.SHUTTING_DOWN;
      }
      case ASSIGN_DIRECTORY -> controller.assignDirectory(broker.id);
      case FLUSH -> process.partition().localLogOrException().flush(false);
      case CHECKPOINT -> process.checkpoint();
      case ROLL -> process.roll();
      case RETENTION -> process.partition().localLogOrException().deleteOldSegments();
      case DELETE_RECORDS -> replies.error(process.deleteRecords(number(step, "offset")));
      default -> throw new IllegalStateException("no code for the step " + kind);
    }
  }

  private FetchChannel.Reply serveFetch(FetchChannel.Request request, int batches)
      throws IOException {
    return touch(request.source()).process().serveFetch(request, batches, replies);
  }

  private AlterPartitionResponseData serveAlter(AlterPartitionRequestData request) {
    AlterPartitionResponseData reply = controller.alterPartition(request);
    replies.error(
        Errors.forCode(
            reply.topics().isEmpty()
                ? reply.errorCode()
                : reply.topics().get(0).partitions().get(0).errorCode()));
    return reply;
  }

  private Broker touch(int id) {
    Broker broker = brokers.get(id - 1);
    touched.add(broker);
    return broker;
  }

  private String finishStep() throws IOException {
    var changedBrokers = new Json();
    for (Broker broker : touched) {
      if (broker.runs()) {
        broker.process().finishStep();
      }
      changedBrokers.put(Integer.toString(broker.id), observer.changes(broker, brokers.size()));
    }
    touched.clear();
    Json observation =
        new Json()
            .put("controller", observer.changes(controller, brokers.size()))
            .put("brokers", changedBrokers);
    replies.moveTo(observation);
    return observation.toString();
  }

  private static int number(JsonNode step, String name) {
    return step.required(name).asInt();
  }

  private static List<Integer> numbers(JsonNode step, String name) {
    var numbers = new ArrayList<Integer>();
    step.required(name).forEach(number -> numbers.add(number.asInt()));
    return numbers;
  }

  private static short acks(JsonNode step) {
    String acks = step.required("acks").asText();
    return acks.equals("all") ? -1 : Short.parseShort(acks);
  }
}
