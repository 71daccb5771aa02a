package dev.smartid.spring.internal.idempotency;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

/** The settings under {@code smartid.idempotency}. */
@ConfigurationProperties("smartid.idempotency")
public record IdempotencyProperties(
    @DefaultValue("24h") @DurationUnit(ChronoUnit.SECONDS) Duration expiry,
    @DefaultValue("10MB") DataSize maxRequestSize,
    @DefaultValue("1MB") DataSize maxResponseSize) {
  public IdempotencyProperties {
    Assert.isTrue(expiry.toSeconds() > 0, "smartid.idempotency.expiry must be a second or more.");
    checkSize("max-request-size", maxRequestSize);
    checkSize("max-response-size", maxResponseSize);
  }

  private static void checkSize(String name, DataSize size) {
    Assert.isTrue(
        !size.isNegative() && size.toGigabytes() < 1,
        "smartid.idempotency." + name + " must be 0 or more, and below 1GB.");
  }
}
