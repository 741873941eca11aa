package tidemark.kafka;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.server.util.Scheduler;

/** Runs Kafka's one-off background tasks at the end of the step. Periodic ones are steps. */
final class ManualScheduler implements Scheduler {
  // Concurrent, because Kafka loads a log on a thread of its own, for which it waits.
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

  void runTasks() {
    for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
      task.run();
    }
  }

  @Override
  public ScheduledFuture<?> schedule(String name, Runnable task, long delayMs, long periodMs) {
    // That task is periodic too: it schedules itself again.
    if (periodMs <= 0 && !name.equals("kafka-delete-logs")) {
      tasks.add(task);
    }
    return new Handle();
  }

  @Override
  public void startup() {}

  @Override
  public void shutdown() {}

  @Override
  public void resizeThreadPool(int size) {}

  /** Kafka only ever cancels it. */
  private static final class Handle extends CompletableFuture<Void>
      implements ScheduledFuture<Void> {
    @Override
    public boolean cancel(boolean interrupt) {
      return true;
    }

    @Override
    public long getDelay(TimeUnit unit) {
      return 0;
    }

    @Override
    public int compareTo(Delayed other) {
      return 0;
    }
  }
}
