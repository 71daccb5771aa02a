package dev.smartid;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.AccessTarget.CodeUnitAccessTarget;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The compiled library links against the Hibernate on the class path. The build runs this on each
 * supported version, so it also covers the calls that no other test reaches.
 */
class LinkageTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.smartid");

  @Test
  void everyMemberThatIsCalledExists() {
    assertThat(
            MAIN.stream()
                .flatMap(type -> type.getAccessesFromSelf().stream())
                .filter(
                    access ->
                        access.getTargetOwner().getName().matches("(org.hibernate|jakarta)\\..*"))
                .filter(access -> !isOverrideCallingSuper(access)))
        .isNotEmpty()
        .filteredOn(
            access ->
                access
                    .getTarget()
                    .resolveMember()
                    .filter(member -> hasSameResult(access, member))
                    .isEmpty())
        .extracting(JavaAccess::getDescription)
        .isEmpty();
  }

  @Test
  void everyAbstractMethodIsImplemented() {
    List<String> missing = new ArrayList<>();
    for (JavaClass type : MAIN) {
      Class<?> loaded = type.reflect();
      if (!Modifier.isAbstract(loaded.getModifiers())) {
        Arrays.stream(loaded.getMethods())
            .filter(method -> Modifier.isAbstract(method.getModifiers()))
            .forEach(method -> missing.add(type.getName() + ": " + method));
      }
    }
    assertThat(missing).isEmpty();
  }

  /** Such a method is never called by a Hibernate that lacks it. */
  private static boolean isOverrideCallingSuper(JavaAccess<?> access) {
    return access.getOriginOwner().isAssignableTo(access.getTargetOwner().getName())
        && access.getName().equals("multiLoad");
  }

  /** The JVM matches the return type too. */
  private static boolean hasSameResult(JavaAccess<?> access, JavaMember member) {
    return !(access.getTarget() instanceof CodeUnitAccessTarget call)
        || !(member instanceof JavaMethod)
        || Stream.concat(
                Arrays.stream(access.getTargetOwner().reflect().getMethods()),
                Arrays.stream(member.getOwner().reflect().getDeclaredMethods()))
            .anyMatch(
                method ->
                    method.getName().equals(call.getName())
                        && method
                            .getReturnType()
                            .getName()
                            .equals(call.getRawReturnType().getName()));
  }
}
