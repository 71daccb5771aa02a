package dev.smartid.compatibility;

import dev.smartid.SmartId;
import dev.smartid.testing.Database;
import dev.smartid.testing.PublicApi;
import dev.smartid.testing.Release;
import dev.smartid.testing.Scratch;
import java.nio.file.Path;
import java.util.function.Function;

/** Run by {@code .ci/pin-release} on the jar of a release. It takes the directory to write to. */
final class PinRelease {
  private PinRelease() {}

  public static void main(String[] arguments) throws Exception {
    Release release = new Release(Path.of(arguments[0]));
    release.saveSignatures(PublicApi.ofModule(SmartId.class));
    for (Database database : Database.values()) {
      pin(release, database, scratch -> new Shop(scratch, "create-only"));
      pin(release, database, scratch -> new Tenants(scratch, "create-only"));
      pin(release, database, scratch -> new JsonColumns(scratch, "create-only"));
    }
  }

  private static void pin(Release release, Database database, Function<Scratch, Application> start)
      throws Exception {
    try (Scratch scratch = database.createScratch();
        Application application = start.apply(scratch)) {
      application.fill(database);
      release.saveDatabase(application.name(), database, scratch);
      release.saveAnswers(application.name(), database, application.answers());
    }
  }
}
