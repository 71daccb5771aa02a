package dev.smartid.spring.compatibility;

import dev.smartid.spring.Idempotent;
import dev.smartid.spring.testing.App;
import dev.smartid.testing.Database;
import dev.smartid.testing.PublicApi;
import dev.smartid.testing.Release;
import dev.smartid.testing.Scratch;
import java.nio.file.Path;

/** Run by {@code .ci/pin-release} on the jars of a release. It takes the directory to write to. */
final class PinRelease {
  private PinRelease() {}

  public static void main(String[] arguments) throws Exception {
    Release release = new Release(Path.of(arguments[0]));
    release.saveSignatures(PublicApi.ofModule(Idempotent.class));
    for (Database database : Database.values()) {
      try (Scratch scratch = database.createScratch();
          App app = TillRequests.start(scratch, "update")) {
        TillRequests.send(app);
        release.saveDatabase(TillRequests.NAME, database, scratch);
        release.saveAnswers(TillRequests.NAME, database, TillRequests.send(app));
      }
    }
  }
}
