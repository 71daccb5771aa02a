package dev.smartid.spring.internal.beans;

import dev.smartid.hibernate.TransactionSummary;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A JTA transaction that has written versions in several persistence units. */
record JoinedTransaction(
    String change,
    Instant at,
    @Nullable String actor,
    @Nullable String reason,
    Map<String, List<String>> attributes,
    List<TransactionSummary.Touched> touched,
    boolean touchedMore)
    implements TransactionSummary {
  /** Its parts differ only in what they touched. */
  static TransactionSummary of(TransactionSummary first, TransactionSummary second) {
    List<TransactionSummary.Touched> touched =
        Stream.concat(first.touched().stream(), second.touched().stream()).distinct().toList();
    return new JoinedTransaction(
        first.change(),
        first.at(),
        first.actor(),
        first.reason(),
        first.attributes(),
        touched.stream().limit(MAX_TOUCHED).toList(),
        first.touchedMore() || second.touchedMore() || touched.size() > MAX_TOUCHED);
  }
}
