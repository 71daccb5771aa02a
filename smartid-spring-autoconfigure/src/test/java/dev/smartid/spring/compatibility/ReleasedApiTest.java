package dev.smartid.spring.compatibility;

import dev.smartid.spring.Idempotent;
import dev.smartid.testing.PublicApi;
import dev.smartid.testing.Release;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A public signature of a release changes only with a line in the changelog. */
class ReleasedApiTest {
  @ParameterizedTest
  @MethodSource("dev.smartid.testing.Release#pinned")
  void everyChangedSignatureIsInTheChangelog(Release release) throws Exception {
    PublicApi.check(release, Idempotent.class);
  }
}
