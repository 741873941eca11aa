package tidemark.kafka;

import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.server.purgatory.DelayedOperation;
import org.apache.kafka.server.purgatory.DelayedOperationPurgatory;
import org.apache.kafka.server.util.timer.Timer;
import org.apache.kafka.server.util.timer.TimerTask;
import scala.Option;

/** Holds the time-outs of a purgatory's waiting requests until a step fires one. */
final class ManualTimer implements Timer {
  private static final int PURGE_INTERVAL = 1000;

  private final Deque<DelayedOperation> waiting = new ArrayDeque<>();

  /** A purgatory on this timer, without the thread that would expire its requests. */
  <T extends DelayedOperation> Option<DelayedOperationPurgatory<T>> purgatory(String name) {
    return Option.apply(
        new DelayedOperationPurgatory<T>(name, this, 0, PURGE_INTERVAL, false, true));
  }

  void expireOldest() {
    waiting.removeIf(DelayedOperation::isCompleted);
    waiting.remove().run();
  }

  @Override
  public void add(TimerTask task) {
    waiting.add((DelayedOperation) task);
  }

  @Override
  public int size() {
    waiting.removeIf(DelayedOperation::isCompleted);
    return waiting.size();
  }

  @Override
  public boolean advanceClock(long timeoutMs) {
    return false;
  }

  @Override
  public void close() {}
}
