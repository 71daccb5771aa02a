package dev.smartid.envers;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameStartingWith;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.smartid.hibernate.internal.bridge.EnversBridge;
import org.junit.jupiter.api.Test;

class BoundariesTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .importUrl(EnversImport.class.getProtectionDomain().getCodeSource().getLocation());

  @Test
  void theCoresInternalsAreReachedOnlyThroughTheBridge() {
    noClasses()
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.smartid.hibernate.internal..")
                .and(not(nameStartingWith(EnversBridge.class.getName()))))
        .check(MAIN);
  }

  @Test
  void oneClassUsesTheInternalsOfHibernateAndEnvers() {
    noClasses()
        .that()
        .doNotHaveSimpleName("EnversMapping")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.hibernate..internal..")
        .check(MAIN);
  }
}
