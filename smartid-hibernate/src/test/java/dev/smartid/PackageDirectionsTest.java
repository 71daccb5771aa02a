package dev.smartid;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class PackageDirectionsTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .importUrl(SmartId.class.getProtectionDomain().getCodeSource().getLocation());

  @Test
  void idsNeedOnlyTheJdk() {
    classes()
        .that()
        .resideInAPackage("dev.smartid")
        .should()
        .onlyDependOnClassesThat()
        // The JVM ignores annotations whose classes are absent.
        .resideInAnyPackage(
            "dev.smartid", "java..", "org.jspecify..", "com.fasterxml.jackson.annotation")
        .check(MAIN);
  }

  @Test
  void annotationsNeedOnlyIdsAndTheJdk() {
    classes()
        .that()
        .resideInAPackage("dev.smartid.annotations")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("dev.smartid.annotations", "dev.smartid", "java..", "org.jspecify..")
        .check(MAIN);
  }

  @Test
  void nothingNeedsSpring() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.springframework..")
        .check(MAIN);
  }

  @Test
  void mechanismsFormNoCycle() {
    // The hooks lead from Hibernate to every mechanism, and no mechanism leads back to them.
    String hooks = "dev.smartid.hibernate.internal.orm.hooks..";
    noClasses()
        .that()
        .resideOutsideOfPackage(hooks)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(hooks)
        .check(MAIN);
    slices()
        .matching("dev.smartid.hibernate.internal.(*)..")
        .should()
        .beFreeOfCycles()
        .check(MAIN.that(JavaClass.Predicates.resideOutsideOfPackage(hooks)));
  }

  @Test
  void onlyTheOrmPackageUsesHibernatesInternals() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.smartid.hibernate.internal.orm..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.hibernate..internal..")
        .check(MAIN);
  }

  @Test
  void theOrmPackageKnowsNoMechanism() {
    noClasses()
        .that()
        .resideInAPackage("dev.smartid.hibernate.internal.orm")
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.smartid.hibernate..")
                .and(resideOutsideOfPackages("..internal.orm", "..internal.support")))
        .check(MAIN);
  }

  /** {@code BulkPlanner} explains why Hibernate leaves it no choice. */
  @Test
  void noAnswerDependsOnTheThreadOrItsStack() {
    noClasses().should().dependOnClassesThat().areAssignableTo(ThreadLocal.class).check(MAIN);
    noClasses().should().callMethodWhere(target(name("getStackTrace"))).check(MAIN);
    noClasses()
        .that()
        .doNotHaveSimpleName("BulkPlanner")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(StackWalker.class)
        .check(MAIN);
  }

  @Test
  void everyInternalPackageSaysThatItIsNoApi() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src/main/java/dev/smartid/hibernate/internal"))) {
      for (Path file : files.filter(path -> path.endsWith("package-info.java")).toList()) {
        assertThat(Files.readString(file).replaceAll("[\\s*]+", " "))
            .as("%s", file)
            .contains("Not API; any release may change it.");
      }
    }
  }

  @Test
  void everyPackageIsNullMarked() {
    assertThat(MAIN).isNotEmpty();
    assertThat(
            MAIN.stream()
                .map(JavaClass::getPackage)
                .filter(p -> !p.isAnnotatedWith(NullMarked.class))
                .map(JavaPackage::getName)
                .distinct())
        .as("packages without a @NullMarked package-info.java")
        .isEmpty();
  }
}
