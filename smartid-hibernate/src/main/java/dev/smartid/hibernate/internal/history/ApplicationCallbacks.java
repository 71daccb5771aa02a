package dev.smartid.hibernate.internal.history;

import dev.smartid.hibernate.ActorSource;
import dev.smartid.hibernate.SmartCounter;
import dev.smartid.hibernate.SmartListener;
import dev.smartid.hibernate.internal.transactions.Flushes;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** The application's code that the library calls around a transaction. */
public record ApplicationCallbacks(
    ActorSource actors, List<SmartListener> listeners, List<SmartCounter> counters) {
  private static final System.Logger LOG = System.getLogger(SmartCounter.class.getName());

  /** Hands an increment to every counter. */
  public void count(SmartCounter.Measure measure, String type, long amount) {
    for (SmartCounter counter : counters) {
      try {
        counter.add(measure, type, amount);
      } catch (RuntimeException e) {
        LOG.log(System.Logger.Level.ERROR, "A counter failed on " + measure + " of " + type, e);
      }
    }
  }

  /** Asks for the actor, whose source may run a query while this session is flushing. */
  public @Nullable String actorOf(SharedSessionContractImplementor session) {
    return Flushes.<@Nullable String>withheld(session, actors::currentActor);
  }
}
