package dev.smartid.spring.internal.feed;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.ChangeSet;
import dev.smartid.spring.internal.scheduling.BackgroundJob;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.Trigger;

/** Polls for one consumer, and backs off while that fails. */
public final class FeedWorker extends BackgroundJob {
  private static final System.Logger LOG = System.getLogger(ChangeFeed.class.getName());

  private final Name name;
  private final ChangeFeed.Builder builder;
  private final Consumer<ChangeSet> handler;
  private final Duration interval;
  private final Duration maxBackOff;
  private volatile @Nullable ChangeFeed feed;
  private volatile Duration pause = Duration.ZERO;
  private volatile Duration backOff;
  private volatile String lastFailed = "";

  /**
   * Tells a consumer from the others.
   *
   * @param unit the bean name of its persistence unit
   * @param tenant empty unless it follows a single one
   */
  public record Name(String unit, String consumer, String tenant) {}

  FeedWorker(
      Name name,
      ChangeFeed.Builder builder,
      Consumer<ChangeSet> handler,
      Duration interval,
      Duration maxBackOff) {
    super("smartid-feed-" + name.consumer);
    this.name = name;
    this.builder = builder;
    this.handler = handler;
    this.interval = interval;
    this.maxBackOff = maxBackOff;
    this.backOff = interval;
  }

  public Name name() {
    return name;
  }

  /** Stores the consumer, if it is new. */
  void register() {
    feed = builder.build();
  }

  /** Its lag in seconds, or NaN before it has started. */
  public double lagSeconds() {
    ChangeFeed started = feed;
    return started == null ? Double.NaN : started.lag().toMillis() / 1000.0;
  }

  @Override
  protected Trigger trigger() {
    return context -> context.getClock().instant().plus(pause);
  }

  /** The back-off starts anew with each change set that fails. */
  private void handle(ChangeSet changes) {
    try {
      handler.accept(changes);
    } catch (RuntimeException | Error e) {
      if (!changes.id().equals(lastFailed)) {
        lastFailed = changes.id();
        backOff = interval;
      }
      throw e;
    }
  }

  @Override
  protected void run() {
    try {
      int count = requireNonNull(feed).poll(this::handle);
      pause = count > 0 ? Duration.ZERO : interval;
      backOff = interval;
    } catch (RuntimeException | Error e) {
      pause = Collections.min(List.of(backOff, maxBackOff));
      backOff = pause.multipliedBy(2);
      LOG.log(
          isRunning() ? System.Logger.Level.ERROR : System.Logger.Level.DEBUG,
          "The consumer '%s' has failed, and tries again in %d ms."
              .formatted(name.consumer, pause.toMillis()),
          e);
    }
  }
}
