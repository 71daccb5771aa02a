package dev.smartid.spring.internal.metrics;

import dev.smartid.spring.internal.feed.FeedConsumers;
import dev.smartid.spring.internal.feed.FeedWorker;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** Registers a gauge of each consumer's lag, if the application has a registry. */
public final class FeedGauges implements SmartInitializingSingleton {
  private final ObjectProvider<MeterRegistry> registries;
  private final FeedConsumers consumers;

  public FeedGauges(ObjectProvider<MeterRegistry> registries, FeedConsumers consumers) {
    this.registries = registries;
    this.consumers = consumers;
  }

  @Override
  public void afterSingletonsInstantiated() {
    for (FeedWorker worker : consumers.workers()) {
      registries.ifUnique(
          registry ->
              TimeGauge.builder(
                      "smartid.feed.lag", worker, TimeUnit.SECONDS, FeedWorker::lagSeconds)
                  .description("The age of the next transaction that a consumer has yet to read")
                  .tags(
                      "consumer",
                      worker.name().consumer(),
                      "tenant",
                      worker.name().tenant(),
                      "unit",
                      worker.name().unit())
                  .register(registry));
    }
  }
}
