package tidemark.kafka;

import java.util.Locale;
import java.util.StringJoiner;

/** The little JSON that observations need. Their strings are names, so nothing is escaped. */
final class Json {
  private final StringJoiner members = new StringJoiner(",", "{", "}");
  private boolean empty = true;

  /** The value's toString must be JSON, as that of a number, a list or a {@link Batch} is. */
  Json put(String key, Object value) {
    members.add("\"" + key + "\":" + value);
    empty = false;
    return this;
  }

  boolean isEmpty() {
    return empty;
  }

  @Override
  public String toString() {
    return members.toString();
  }

  static String quote(String name) {
    return "\"" + name + "\"";
  }

  /** SHUTTING_DOWN as shutting-down. */
  static String nameOf(Enum<?> value) {
    return value.name().replace('_', '-').toLowerCase(Locale.ROOT);
  }
}
