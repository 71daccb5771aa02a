package dev.smartid.spring;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.smartid.hibernate.internal.bridge.SpringBridge;
import dev.smartid.spring.internal.idempotency.RequestTableContributor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;

/** What the module may use of the core and of Hibernate, and how. */
class ModuleBoundariesTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .importUrl(Idempotent.class.getProtectionDomain().getCodeSource().getLocation());

  @Test
  void theBridgeIsTheOnlyInternalClassOfTheCoreInUse() {
    noClasses()
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.smartid.hibernate.internal..")
                .and(not(belongToAnyOf(SpringBridge.class))))
        .check(MAIN);
  }

  @Test
  void onlyTheMappingContributorGoesBeyondHibernatesApi() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(RequestTableContributor.class)
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                "org.hibernate..spi..", "org.hibernate..internal..", "org.hibernate.mapping"))
        .check(MAIN);
  }

  @Test
  void beansArePlainDelegates() {
    noClasses()
        .should()
        .dependOnClassesThat(
            belongToAnyOf(Proxy.class, InvocationHandler.class)
                .or(resideInAnyPackage("org.springframework.aop..", "org.springframework.cglib..")))
        .check(MAIN);
    noClasses()
        .that()
        .resideInAPackage("dev.smartid.spring.internal.beans")
        .should()
        .dependOnClassesThat(belongToAnyOf(Method.class))
        .check(MAIN);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.smartid.spring.internal.(*)..").should().beFreeOfCycles().check(MAIN);
  }
}
