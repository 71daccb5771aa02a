package dev.smartid.hibernate.internal.retention;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Erasure;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.support.Pages;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the records of erases and redactions. */
public final class Erasures {
  private Erasures() {}

  /** Those of every unit, merged by time. Without an id, they are those of all entities. */
  public static List<Erasure> list(Job job, @Nullable SmartId id, Paging paging) {
    Stream<Erasure> candidates =
        job.stores().stream()
            .flatMap(store -> firstOf(job, store, id, paging.fromStart()).stream())
            .distinct(); // units can share a database
    return Pages.of(candidates, Comparator.comparing(Erasure::at), paging);
  }

  private static List<Erasure> firstOf(Job job, Store store, @Nullable SmartId id, Paging start) {
    SmartId subject = id == null ? null : store.spelling(id);
    return job.read(sessions -> store.erasures(sessions).list(subject, job.tenant(), start));
  }
}
