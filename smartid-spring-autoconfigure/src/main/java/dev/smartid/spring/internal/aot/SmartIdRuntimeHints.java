package dev.smartid.spring.internal.aot;

import dev.smartid.hibernate.SmartTag;
import dev.smartid.hibernate.TagLink;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Tells a native image what the library reaches by reflection and through JDK proxies. Nearly all
 * of that begins with a class literal, so this reads the literals from the core's class files, and
 * no list can fall behind the code.
 */
final class SmartIdRuntimeHints implements RuntimeHintsRegistrar {
  private static final String CORE = "classpath*:dev/smartid/hibernate/internal/**/*.class";

  /** What no literal names. Not every Hibernate version has each. */
  private static final List<String> NAMED =
      List.of(
          "dev.smartid.SmartId",
          "dev.smartid.spring.SmartRepository",
          "dev.smartid.spring.internal.data.DefaultRevisionRepository",
          "dev.smartid.spring.internal.data.DefaultSmartRepository",
          "org.hibernate.engine.internal.TenantIdHelper",
          "org.hibernate.event.spi.AbstractSessionEvent",
          "org.hibernate.event.spi.AutoFlushEventListener",
          "org.hibernate.event.spi.DirtyCheckEventListener",
          "org.hibernate.event.spi.FlushEventListener",
          "org.hibernate.event.spi.PreFlushEventListener",
          "org.hibernate.event.spi.SaveOrUpdateEvent",
          "org.hibernate.event.spi.SaveOrUpdateEventListener",
          "org.hibernate.internal.FilterImpl",
          "org.hibernate.mapping.Column",
          "org.hibernate.mapping.Index",
          "org.hibernate.query.sqm.internal.SimpleInsertQueryPlan",
          "org.hibernate.query.sqm.internal.SimpleNonSelectQueryPlan",
          "org.hibernate.query.sqm.internal.SimpleUpdateQueryPlan",
          "org.hibernate.query.sqm.mutation.spi.MultiTableHandler",
          "org.hibernate.query.sqm.mutation.spi.MultiTableHandlerBuildResult");

  @Override
  public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
    Set<String> names = literalsOfTheCore(loader);
    names.addAll(NAMED);
    for (String name : names) {
      if (ClassUtils.isPresent(name, loader)) {
        register(hints, ClassUtils.resolveClassName(name, loader));
      }
    }
    Class<?> session =
        ClassUtils.resolveClassName("org.hibernate.internal.AbstractSharedSessionContract", loader);
    ReflectionUtils.doWithLocalFields(session, hints.reflection()::registerField);
    // Spring's own hints cover the fields of the application's entities, but not the library's.
    for (Class<?> entity : List.of(SmartTag.class, TagLink.class)) {
      hints
          .reflection()
          .registerType(
              entity,
              MemberCategory.INVOKE_DECLARED_CONSTRUCTORS,
              MemberCategory.INVOKE_DECLARED_METHODS);
      ReflectionUtils.doWithFields(entity, hints.reflection()::registerField);
    }
  }

  private static void register(RuntimeHints hints, Class<?> type) {
    if (type.isInterface() && !type.isAnnotation() && !type.isSealed()) {
      hints.proxies().registerJdkProxy(type);
    }
    if (type.isInterface() || !type.getName().startsWith("java.")) {
      hints
          .reflection()
          .registerType(
              type,
              MemberCategory.INVOKE_DECLARED_CONSTRUCTORS,
              MemberCategory.INVOKE_DECLARED_METHODS,
              MemberCategory.INVOKE_PUBLIC_METHODS);
    }
  }

  private static Set<String> literalsOfTheCore(@Nullable ClassLoader loader) {
    Set<String> names = new TreeSet<>();
    MethodVisitor literals =
        new MethodVisitor(SpringAsmInfo.ASM_VERSION) {
          @Override
          public void visitLdcInsn(Object value) {
            if (value instanceof Type type && type.getSort() == Type.OBJECT) {
              names.add(type.getClassName());
            }
          }
        };
    ClassVisitor methods =
        new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            return literals;
          }
        };
    try {
      for (Resource file : new PathMatchingResourcePatternResolver(loader).getResources(CORE)) {
        try (InputStream bytes = file.getInputStream()) {
          new ClassReader(bytes).accept(methods, ClassReader.SKIP_DEBUG);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return names;
  }
}
