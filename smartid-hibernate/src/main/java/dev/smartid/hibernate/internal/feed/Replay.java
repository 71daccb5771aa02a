package dev.smartid.hibernate.internal.feed;

import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a consumer that starts from the beginning has got in the history. {@link ReplayOrder}
 * says what comes next.
 *
 * @param until the time of the newest version when it started
 * @param last the transaction up to which it has read all, by time and number
 * @param ahead the change ids of the later transactions that it has read
 */
record Replay(Instant until, @Nullable TransactionInfo last, Set<String> ahead) {
  private static final String NONE = "-";

  static Replay parse(String text) {
    List<String> words = List.of(text.split(" ", -1));
    return new Replay(
        Instant.parse(words.get(0)),
        TransactionInfo.parse(words.get(1)).orElse(null),
        Set.copyOf(words.subList(2, words.size())));
  }

  String text() {
    return Stream.concat(
            Stream.of(until.toString(), last == null ? NONE : last.change()),
            ahead.stream().sorted())
        .collect(joining(" "));
  }

  /** The time from which versions may be unread. */
  Instant unreadFrom() {
    return last == null ? Instant.MIN : last.at();
  }
}
