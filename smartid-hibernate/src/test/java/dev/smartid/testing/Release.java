package dev.smartid.testing;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The files that {@code .ci/pin-release} wrote for one release, among a module's test resources.
 */
public record Release(Path directory) {
  public static List<Release> pinned() throws IOException, URISyntaxException {
    try (Stream<Path> directories =
        Files.list(Path.of(Release.class.getResource("/releases").toURI()))) {
      return directories.sorted().map(Release::new).toList();
    }
  }

  public String version() {
    return directory.getFileName().toString();
  }

  public List<String> signatures() throws IOException {
    return Files.readAllLines(directory.resolve("api.txt"));
  }

  public void saveSignatures(List<String> signatures) throws IOException {
    Files.write(Files.createDirectories(directory).resolve("api.txt"), signatures);
  }

  /**
   * Fills an empty database with the schema and data that this release wrote. Close the result only
   * when done with the database: H2 evaluates a check constraint in the session that created it.
   */
  public Connection load(String name, Database database, Scratch empty)
      throws IOException, SQLException {
    assumeFalse(
        database == Database.MYSQL && !Files.exists(file(name, database, ".sql")),
        "That release did not support MySQL");
    return SqlDump.load(Files.readString(file(name, database, ".sql")), database, empty);
  }

  public void saveDatabase(String name, Database database, Scratch written)
      throws IOException, SQLException, InterruptedException {
    Files.writeString(file(name, database, ".sql"), SqlDump.of(database, written));
  }

  /** Returns what this release answered about that database. */
  public List<String> answers(String name, Database database) throws IOException {
    return Files.readAllLines(file(name, database, ".txt"));
  }

  public void saveAnswers(String name, Database database, List<String> answers) throws IOException {
    Files.write(file(name, database, ".txt"), answers);
  }

  private Path file(String name, Database database, String extension) {
    return directory.resolve(name + "-" + database.name().toLowerCase(Locale.ROOT) + extension);
  }

  @Override
  public String toString() {
    return version();
  }
}
