package dev.smartid.hibernate.differential;

import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.WhenReferenced;
import jakarta.persistence.Entity;
import java.util.List;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.description.annotation.AnnotationDescription;
import net.bytebuddy.dynamic.DynamicType;

/** Defines the model and the calls on it anew, with {@code @SmartEntity} on each root entity. */
final class AnnotatingLoader extends ClassLoader {
  private static final List<String> TWINS =
      List.of(Library.class.getName(), Calls.class.getName(), Views.class.getName());

  private final Keep keep;

  AnnotatingLoader(Keep keep) {
    super(Library.class.getClassLoader());
    this.keep = keep;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (TWINS.stream().noneMatch(twin -> name.equals(twin) || name.startsWith(twin + "$"))) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      if (getResource(name.replace('.', '/') + ".class") == null) {
        throw new ClassNotFoundException(name); // a proxy, which Hibernate goes on to define
      }
      byte[] code = annotated(getParent().loadClass(name));
      return defineClass(name, code, 0, code.length);
    }
  }

  private byte[] annotated(Class<?> plain) {
    DynamicType.Builder<?> twin = new ByteBuddy().decorate(plain);
    if (plain.isAnnotationPresent(Entity.class) && plain.getSuperclass() == Object.class) {
      AnnotationDescription.Builder annotation =
          AnnotationDescription.Builder.ofType(SmartEntity.class).define("keep", keep);
      // Otherwise the trash takes an entity that a foreign key would have kept, by design.
      twin =
          twin.annotateType(
              (keep == Keep.HISTORY
                      ? annotation
                      : annotation.define("whenReferenced", WhenReferenced.REFUSE))
                  .build());
    }
    try (DynamicType.Unloaded<?> made = twin.make()) {
      return made.getBytes();
    }
  }
}
