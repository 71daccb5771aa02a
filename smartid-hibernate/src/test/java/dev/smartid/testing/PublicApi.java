package dev.smartid.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.TypeVariable;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Lists public signatures, and finds those that changed without a line in the changelog.
 *
 * <p>Each signature is one line: the name by which the changelog must mention it, a colon, and one
 * fact. A compatible addition therefore only adds lines.
 */
public final class PublicApi {
  private static final int MODIFIERS =
      Modifier.PUBLIC | Modifier.PROTECTED | Modifier.STATIC | Modifier.FINAL | Modifier.ABSTRACT;

  private PublicApi() {}

  /** Lists the API of the jar or directory that holds this class. */
  public static List<String> ofModule(Class<?> member) throws IOException, URISyntaxException {
    Path location = Path.of(member.getProtectionDomain().getCodeSource().getLocation().toURI());
    if (Files.isDirectory(location)) {
      return of(classesIn(location));
    }
    try (FileSystem jar = FileSystems.newFileSystem(location)) {
      return of(classesIn(jar.getPath("/")));
    }
  }

  static List<String> of(List<Class<?>> types) {
    return types.stream()
        .filter(PublicApi::isVisible)
        .flatMap(type -> Stream.concat(declaration(type), members(type)))
        .distinct()
        .sorted()
        .toList();
  }

  /**
   * Returns the released signatures that today's lack, and that no section above the release's own
   * names. A name counts at the start of a code span, as in {@code `History.diff`} or {@code `new
   * Change`}. The name of a type that is gone covers its members.
   */
  public static List<String> unannouncedChanges(
      List<String> released, List<String> today, String changelog, String version) {
    Matcher heading =
        Pattern.compile("(?m)^## " + Pattern.quote(version) + "(\\s|$)").matcher(changelog);
    if (!heading.find()) {
      throw new IllegalArgumentException("The changelog has no section '## " + version + "'.");
    }
    Set<String> announced = new HashSet<>();
    Pattern.compile("`((?:new )?)(?:[a-z]+\\.)*([\\w.]*)[^`]*`")
        .matcher(changelog.substring(0, heading.start()))
        .results()
        .forEach(span -> announced.add(span.group(1) + span.group(2)));
    Set<String> announcedAndGone = new HashSet<>(announced);
    today.forEach(signature -> announcedAndGone.remove(nameIn(signature)));

    Set<String> kept = Set.copyOf(today);
    return released.stream()
        .filter(signature -> !kept.contains(signature) && !announced.contains(nameIn(signature)))
        .filter(signature -> announcedAndGone.stream().noneMatch(type -> isIn(signature, type)))
        .toList();
  }

  /** Fails if the module of this class has changed a signature of the release in silence. */
  public static void check(Release release, Class<?> member)
      throws IOException, URISyntaxException {
    String changelog = Files.readString(Path.of("../CHANGELOG.md"));
    assertThat(release.signatures()).isNotEmpty();
    assertThat(
            unannouncedChanges(
                release.signatures(), ofModule(member), changelog, release.version()))
        .as(
            "Signatures of %s that were removed or changed. Bring each back, or name it in"
                + " CHANGELOG.md: the text before its colon, in backticks, with the upgrade step",
            release)
        .isEmpty();
  }

  private static String nameIn(String signature) {
    return signature.substring(0, signature.indexOf(':'));
  }

  private static boolean isIn(String signature, String type) {
    return signature.matches("(new )?" + Pattern.quote(type) + "[.:].*");
  }

  private static List<Class<?>> classesIn(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .map(file -> root.relativize(file).toString().replaceAll("[/\\\\]", "."))
          .filter(name -> name.endsWith(".class") && !name.contains(".internal."))
          .filter(name -> !name.endsWith("module-info.class")) // which an earlier package has left
          .<Class<?>>map(name -> load(name.substring(0, name.lastIndexOf('.'))))
          .toList();
    }
  }

  private static Class<?> load(String name) {
    try {
      return Class.forName(name, false, PublicApi.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  private static boolean isVisible(Class<?> type) {
    return isVisible(type.getModifiers())
        && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  private static String nameOf(Class<?> type) {
    return type.getName().substring(type.getPackageName().length() + 1).replace('$', '.');
  }

  private static Stream<String> declaration(Class<?> type) {
    List<String> facts = new ArrayList<>();
    facts.add(
        modifiers(type.getModifiers())
            + (type.isSealed() ? "sealed " : "")
            + (type.isInterface() ? "interface " : "class ")
            + type.getName()
            + typeParameters(type.getTypeParameters()));
    Stream.concat(
            Stream.ofNullable(type.getGenericSuperclass()),
            Arrays.stream(type.getGenericInterfaces()))
        .filter(parent -> !parent.equals(Object.class))
        .forEach(parent -> facts.add("is a " + parent.getTypeName()));
    if (type.isRecord()) {
      facts.add(
          Arrays.stream(type.getRecordComponents())
              .map(component -> component.getName())
              .collect(joining(", ", "has the components ", "")));
    }
    if (type.isAnnotationPresent(Target.class)) {
      Arrays.stream(type.getAnnotation(Target.class).value())
          .forEach(target -> facts.add("annotates " + target));
    }
    if (type.isAnnotationPresent(Retention.class)) {
      facts.add("has the retention " + type.getAnnotation(Retention.class).value());
    }
    return facts.stream().map(fact -> nameOf(type) + ": " + fact);
  }

  /** Includes the public members that it inherits from a type which has no listing of its own. */
  private static Stream<String> members(Class<?> type) {
    return Stream.<Member[]>of(
            type.getDeclaredConstructors(),
            type.getDeclaredFields(),
            type.getDeclaredMethods(),
            type.getFields(),
            type.getMethods())
        .flatMap(Arrays::stream)
        .filter(member -> isVisible(member.getModifiers()))
        .map(PublicApi::unbridged)
        .filter(member -> !member.isSynthetic())
        .filter(
            member -> member.getDeclaringClass() == type || !isListed(member.getDeclaringClass()))
        .map(
            member ->
                (member instanceof Constructor<?>
                        ? "new " + nameOf(type)
                        : nameOf(type) + "." + member.getName())
                    + ": "
                    + modifiers(member.getModifiers())
                    + (member instanceof Field field
                        ? describe(field)
                        : describe((Executable) member)));
  }

  private static boolean isListed(Class<?> type) {
    return isVisible(type) && !type.getName().matches("dev\\.smartid\\.(.*\\.)?internal\\..*");
  }

  /** The compiler hides each public method of a package-private superclass behind a bridge. */
  private static Member unbridged(Member member) {
    Class<?> parent = member.getDeclaringClass().getSuperclass();
    if (member instanceof Method bridge && bridge.isBridge() && parent != null) {
      return Arrays.stream(parent.getMethods())
          .filter(method -> method.getName().equals(bridge.getName()))
          .filter(method -> Arrays.equals(method.getParameterTypes(), bridge.getParameterTypes()))
          .findFirst()
          .orElse(bridge);
    }
    return member;
  }

  /** A constant has its value, as programs were compiled with that. */
  private static String describe(Field field) {
    String type = field.getGenericType().getTypeName();
    boolean constant =
        Modifier.isStatic(field.getModifiers())
            && Modifier.isFinal(field.getModifiers())
            && (field.getType().isPrimitive() || field.getType() == String.class);
    try {
      field.setAccessible(true);
      return constant ? type + " = " + field.get(null) : type;
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String describe(Executable code) {
    StringBuilder text = new StringBuilder(typeParameters(code.getTypeParameters()));
    text.append('(').append(names(code.getGenericParameterTypes(), ", "));
    text.append(code.isVarArgs() ? " as varargs)" : ")");
    if (code instanceof Method method) {
      text.append(" -> ").append(method.getGenericReturnType().getTypeName());
      if (method.getDefaultValue() != null) {
        text.append(" default ")
            .append(Arrays.deepToString(new Object[] {method.getDefaultValue()}));
      }
    }
    if (code.getExceptionTypes().length > 0) {
      text.append(" throws ").append(names(code.getGenericExceptionTypes(), ", "));
    }
    return text.toString();
  }

  private static String modifiers(int modifiers) {
    return Modifier.toString(modifiers & MODIFIERS) + " ";
  }

  private static String typeParameters(TypeVariable<?>[] variables) {
    return variables.length == 0
        ? ""
        : Arrays.stream(variables)
            .map(variable -> variable.getName() + " extends " + names(variable.getBounds(), " & "))
            .collect(joining(", ", "<", ">"));
  }

  private static String names(java.lang.reflect.Type[] types, String separator) {
    return Arrays.stream(types).map(type -> type.getTypeName()).collect(joining(separator));
  }
}
