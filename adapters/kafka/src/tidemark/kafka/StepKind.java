package tidemark.kafka;

import java.util.Locale;

/** The steps of docs/steps.md that the adapter can take. */
enum StepKind {
  PRODUCE,
  PRODUCE_TIMEOUT,
  CONSUME,
  LATEST_OFFSET,
  FETCH_SEND,
  FETCH_SERVE,
  FETCH_RECEIVE,
  FETCH_DROP,
  FETCH_LATE,
  TICK,
  CHECK_LAG,
  ALTER_SERVE,
  ALTER_RECEIVE,
  ALTER_DROP,
  ALTER_LATE,
  METADATA,
  REGISTER,
  UNFENCE,
  FENCE,
  CONTROLLED_SHUTDOWN,
  ELECT_PREFERRED,
  ELECT_UNCLEAN,
  REASSIGN,
  CANCEL_REASSIGN,
  ASSIGN_DIRECTORY,
  FLUSH,
  CHECKPOINT,
  ROLL,
  RETENTION,
  DELETE_RECORDS,
  RESTART,
  CLEAN_STOP,
  CRASH,
  POWER_LOSS,
  DISK_LOSS;

  static StepKind named(String name) {
    return valueOf(name.replace('-', '_').toUpperCase(Locale.ROOT));
  }
}
