package dev.smartid.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The signature check, on two editions of a small API. */
@SuppressWarnings("unused") // only their signatures are read
public class PublicApiTest {
  private static final String RELEASED = "## 1.0\n\nAdds `Shelf.removed`, `Shelf` and `Gone`.\n";

  /** The API as it was released. */
  public static class Before {
    static class Base {
      public void inherited() {}
    }

    public static class Shelf extends Before.Base implements Cloneable {
      public static final int LIMIT = 1;

      public Shelf(int size) {}

      public void kept() {}

      public void removed() {}

      public void hidden() {}

      protected void hook() {}

      public void parameter(int count) {}

      public void generic(List<String> names) {}

      public <T> void bound(List<T> names) {}

      public void varargs(String... names) {}

      public void checked() {}

      public void result() {}

      public void madeStatic() {}

      void notApi() {}
    }

    public static class Open {}

    public static class Gone {
      public void member() {}
    }

    public enum Size {
      SMALL,
      LARGE
    }

    public record Range(int from, int until) {}

    @Target({ElementType.TYPE, ElementType.FIELD})
    public @interface Mark {
      String value() default "";

      int rank();
    }

    public interface Growing {
      void first();
    }
  }

  /** The same API later. */
  public static class After {
    static class Base {}

    public static class Shelf extends After.Base {
      public static final int LIMIT = 2;

      public Shelf(long size) {}

      public void kept() {}

      void hidden() {}

      public void parameter(long count) {}

      public void generic(List<Integer> names) {}

      public <T extends Number> void bound(List<T> names) {}

      public void varargs(String[] names) {}

      public void checked() throws IOException {}

      public int result() {
        return 0;
      }

      public static void madeStatic() {}
    }

    public static final class Open {}

    public enum Size {
      SMALL,
      MEDIUM
    }

    public record Range(int until, int from) {}

    @Target(ElementType.TYPE)
    public @interface Mark {
      String value();
    }

    public interface Growing extends Cloneable {
      void first();

      void first(int times);

      void second();
    }

    public static class Added {}
  }

  @Test
  void everyRemovalAndChangeIsReportedAndNoAddition() {
    assertThat(reported(""))
        .containsExactlyInAnyOrder(
            "Shelf",
            "new Shelf",
            "Shelf.LIMIT",
            "Shelf.inherited",
            "Shelf.removed",
            "Shelf.hidden",
            "Shelf.hook",
            "Shelf.parameter",
            "Shelf.generic",
            "Shelf.bound",
            "Shelf.varargs",
            "Shelf.checked",
            "Shelf.result",
            "Shelf.madeStatic",
            "Open",
            "Gone",
            "new Gone",
            "Gone.member",
            "Size.LARGE",
            "Range",
            "Mark",
            "Mark.value",
            "Mark.rank");
  }

  @Test
  void aLineExcusesWhatItNamesAndNothingElse() {
    assertThat(excusedBy("`Shelf.removed()` is gone.")).containsExactly("Shelf.removed");
    assertThat(excusedBy("`new Shelf(size)` takes a `long`.")).containsExactly("new Shelf");
    assertThat(excusedBy("`com.example.Size.LARGE` is gone.")).containsExactly("Size.LARGE");
    assertThat(excusedBy("`Shelf` cannot be cloned.")).containsExactly("Shelf");
    assertThat(excusedBy("Open `Shelf.removedAll`, `BookShelf.hook` or `hook`.")).isEmpty();
  }

  @Test
  void theNameOfARemovedTypeCoversItsMembers() {
    assertThat(excusedBy("`Gone` is gone."))
        .containsExactlyInAnyOrder("Gone", "new Gone", "Gone.member");
  }

  @Test
  void aChangelogWithoutTheReleaseIsRefused() {
    assertThatThrownBy(
            () -> PublicApi.unannouncedChanges(List.of(), List.of(), "## 1.0.1\n", "1.0"))
        .hasMessageContaining("## 1.0");
  }

  private static List<String> excusedBy(String line) {
    List<String> names = new ArrayList<>(reported(""));
    names.removeAll(reported(line));
    return names;
  }

  private static List<String> reported(String line) {
    String changelog = "## 1.1 (unreleased)\n\n" + line + "\n\n" + RELEASED;
    return PublicApi.unannouncedChanges(api(Before.class), api(After.class), changelog, "1.0")
        .stream()
        .map(signature -> signature.substring(0, signature.indexOf(':')))
        .distinct()
        .toList();
  }

  private static List<String> api(Class<?> edition) {
    return PublicApi.of(List.of(edition.getDeclaredClasses())).stream()
        .map(signature -> signature.replaceAll("PublicApiTest.(Before|After).", ""))
        .toList();
  }
}
