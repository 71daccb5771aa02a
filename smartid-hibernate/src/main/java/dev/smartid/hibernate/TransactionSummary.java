package dev.smartid.hibernate;

import dev.smartid.SmartId;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A transaction that has written versions. Later releases may add methods. */
public interface TransactionSummary {
  /** How many versions {@link #touched} lists at most. */
  int MAX_TOUCHED = 100;

  /**
   * What a transaction did to one entity.
   *
   * @param number the number of the version that it wrote
   */
  record Touched(SmartId id, long number, EntityVersion.Action action) {}

  /**
   * Returns its change id, for {@link VersionQuery#inChange}. It is also the cursor that continues
   * a list of transactions, with {@link VersionQuery#after} or {@link VersionQuery#before}.
   */
  String change();

  /** Returns its time, to the microsecond. */
  Instant at();

  /** Returns who made it, if {@link SmartSession#actor} or an {@link ActorSource} said so. */
  @Nullable String actor();

  /** Returns why, if {@link SmartSession#reason} said so. */
  @Nullable String reason();

  /**
   * Returns the values that {@link SmartSession#attribute} attached to it, by name. Both are
   * sorted.
   */
  Map<String, List<String>> attributes();

  /**
   * Lists the first {@value #MAX_TOUCHED} entities that it changed, whether or not the query
   * selects them. It leaves out those that the session may not see, and versions that maintenance
   * has removed.
   */
  List<Touched> touched();

  /**
   * Whether it changed more entities than {@link #touched} lists. {@link History#find} has them
   * all.
   */
  boolean touchedMore();
}
