package dev.smartid.hibernate;

import java.io.IOException;
import java.io.InputStream;
import org.hibernate.bytecode.enhance.spi.DefaultEnhancementContext;
import org.hibernate.bytecode.enhance.spi.Enhancer;
import org.hibernate.bytecode.enhance.spi.UnloadedField;
import org.hibernate.bytecode.internal.BytecodeProviderInitiator;

/**
 * Defines a class and its nested classes anew, as the running Hibernate's enhancer rewrites them.
 */
final class EnhancingLoader extends ClassLoader {
  private final String holder;
  private final Enhancer enhancer;

  EnhancingLoader(Class<?> holder) {
    super(holder.getClassLoader());
    this.holder = holder.getName();
    enhancer =
        BytecodeProviderInitiator.buildDefaultBytecodeProvider()
            .getEnhancer(
                new DefaultEnhancementContext() {
                  @Override
                  public boolean doBiDirectionalAssociationManagement(UnloadedField field) {
                    return false; // as in the build plugins
                  }
                });
  }

  /** Returns the class that this loader has under the name of another. */
  Class<?> twinOf(Class<?> type) {
    try {
      return loadClass(type.getName());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!name.equals(holder) && !name.startsWith(holder + "$")) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded == null ? enhance(name) : loaded;
    }
  }

  private Class<?> enhance(String name) throws ClassNotFoundException {
    try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (file == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] original = file.readAllBytes();
      byte[] enhanced = enhancer.enhance(name, original);
      byte[] code = enhanced == null ? original : enhanced;
      return defineClass(name, code, 0, code.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
