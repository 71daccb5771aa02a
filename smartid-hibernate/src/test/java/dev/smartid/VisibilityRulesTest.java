package dev.smartid;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** No call of the application's reads the history past the check of what its session may see. */
class VisibilityRulesTest {
  private static final String INTERNAL = "dev\\.smartid\\.hibernate\\.internal\\.";

  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.smartid");

  /**
   * All but the classes that write versions, the upgrade, which shows none, and maintenance, which
   * asks VisibleRows itself.
   */
  private static final String READERS =
      INTERNAL
          + "((?!history|retention|upgrade).*|history\\.past\\..*|history\\.read\\.(PastStates|DefaultHistory|PointInTime|Historical).*)";

  @Test
  void callsReadVersionsOnlyThroughVisibleHistory() {
    noClasses()
        .that()
        .haveNameMatching(READERS)
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            INTERNAL + "history\\.store\\.(HistoryTable|HistorySearch|HistoryMaintenance)")
        .check(MAIN);
  }

  /**
   * A restore must find every member of a delete, hidden or not, and returns only a checked root.
   */
  @Test
  void callsReadTrashRecordsOnlyThroughTrashListing() {
    noClasses()
        .that()
        .haveNameNotMatching(
            INTERNAL + "(retention\\.|trash\\.(TrashListing|TrashTable|Restorer)).*")
        .should()
        .callConstructorWhere(target(owner(simpleName("TrashTable"))))
        .check(MAIN);
  }
}
