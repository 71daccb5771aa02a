package dev.smartid.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZoneId;
import org.hibernate.Version;
import org.junit.jupiter.api.Test;

/** The suite runs on what the build asked for. */
class EnvironmentTest {
  @Test
  void hibernateHasTheRequestedVersion() {
    assertThat(Version.getVersionString()).isEqualTo(System.getProperty("smartid.test.hibernate"));
  }

  @Test
  void theTimeZoneHasDaylightSaving() {
    ZoneId zone = ZoneId.systemDefault();
    assertThat(zone.getRules().getTransitionRules()).as("clock changes in %s", zone).isNotEmpty();
  }
}
