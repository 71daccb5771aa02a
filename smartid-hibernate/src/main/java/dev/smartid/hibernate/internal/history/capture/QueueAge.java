package dev.smartid.hibernate.internal.history.capture;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Tells since when outside changes have been waiting in the queue, without draining it. */
public final class QueueAge {
  private QueueAge() {}

  /** The time of the first entry of a unit's types, whichever tenant's it is. */
  public static Optional<Instant> oldest(
      Capture capture, SharedSessionContractImplementor session) {
    if (!capture.isOn(session)) {
      return Optional.empty();
    }
    Database database = capture.model().database();
    List<Instant> times = new ArrayList<>();
    Jdbc.lookUp(
        session,
        new Sql("select changed_at from " + capture.queueName() + database.primaryKeyHint())
            .add(" where id > 0 and ") // the others are the placeholders of a probe
            .in("entity_type", List.copyOf(capture.types()), type -> Sql.text(type.name()))
            .add(" order by id" + database.limits().first(1)),
        row -> times.add(database.readTime(row, 1)));
    return times.stream().findFirst();
  }
}
