package dev.smartid;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.smartid.hibernate.internal.db.Databases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Only a database's own package has its SQL, and only one class chooses between the packages. */
class DatabaseBoundaryTest {
  private static final String OWN_PACKAGES = "dev.smartid.hibernate.internal.db.*..";
  private static final Path SOURCES = Path.of("src/main/java");
  private static final Path DB = SOURCES.resolve("dev/smartid/hibernate/internal/db");

  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.smartid");

  /** Comments and characters match too, so that a quote in them starts no string. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)//[^\n]*|/\\*.*?\\*/|'\\\\?.'|\"\"\".*?\"\"\"|\"(?:[^\"\\\\]++|\\\\.)*+\"");

  private static final Pattern VENDOR_SQL =
      Pattern.compile(
          String.join(
              "|",
              "\\b(limit|offset) (\\?|\\d|%|\")",
              "\\bfetch (first|next)\\b",
              "\\bfor (no key update|update|key share|share)\\b",
              "\\block in share mode\\b",
              "\\b(nowait|skip locked)\\b",
              "\\bon (conflict|duplicate key)\\b",
              "\\b(insert ignore|merge into|replace into)\\b",
              "\\breturning (\\*|\"|\\w+[,\"])",
              "\\b(force|use) index\\b",
              "\\bstraight_join\\b",
              "\\blateral\\b",
              "\\b(unnest|regexp_\\w+|substring_index|md5|sha2|get_lock|json_\\w+|to_regclass)\\(",
              "\\b(pg_\\w+|information_schema)\\b",
              "\"(show (index|columns|variables)|set (local|statement|transaction))\\b",
              "\\b(longtext|longblob|bytea|timestamptz|utf8mb4\\w*)\\b"),
          Pattern.CASE_INSENSITIVE);

  @Test
  void onlyTheSwitchKnowsWhichDatabasesThereAre() {
    noClasses()
        .that()
        .resideOutsideOfPackage(OWN_PACKAGES)
        .and()
        .doNotBelongToAnyOf(Databases.class)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(OWN_PACKAGES)
        .orShould()
        .dependOnClassesThat()
        .haveNameMatching("org\\.hibernate\\.dialect\\.\\w+Dialect")
        .check(MAIN);
  }

  @Test
  void onlyADatabasesOwnPackageHasItsSql() throws IOException {
    List<String> inside = new ArrayList<>();
    List<String> outside = new ArrayList<>();
    try (Stream<Path> files = Files.walk(SOURCES)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        boolean ofOneDatabase = file.startsWith(DB) && !file.getParent().equals(DB);
        TOKEN
            .matcher(Files.readString(file))
            .results()
            .map(MatchResult::group)
            .filter(token -> token.startsWith("\"") && VENDOR_SQL.matcher(token).find())
            .forEach(
                text -> (ofOneDatabase ? inside : outside).add(file.getFileName() + ": " + text));
      }
    }
    assertThat(inside).isNotEmpty();
    assertThat(outside).as("SQL that belongs behind an operation of Database").isEmpty();
  }
}
