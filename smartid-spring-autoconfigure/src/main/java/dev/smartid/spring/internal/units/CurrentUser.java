package dev.smartid.spring.internal.units;

import dev.smartid.hibernate.ActorSource;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.data.domain.AuditorAware;
import org.springframework.util.ClassUtils;

/** The actor as the application's {@code AuditorAware} has it, or else as Spring Security does. */
public final class CurrentUser implements ActorSource {
  private static final System.Logger LOG = System.getLogger(ActorSource.class.getName());
  private static final boolean HAS_DATA =
      ClassUtils.isPresent(
          "org.springframework.data.domain.AuditorAware", CurrentUser.class.getClassLoader());

  private final BeanFactory beans;
  private final Set<Class<?>> nameless = ConcurrentHashMap.newKeySet();

  public CurrentUser(BeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public @Nullable String currentActor() {
    Object auditor = HAS_DATA ? Users.behind(Data.auditor(beans)) : null;
    String name = Users.nameOf(auditor);
    if (name != null) {
      return name;
    }
    Object signedIn = Users.signedIn();
    name = Users.nameOf(signedIn);
    Object user = auditor == null ? signedIn : auditor;
    if (name != null || user == null) {
      return name;
    }
    String key = Users.keyOf(user, beans.getBean(Units.class));
    if (key == null && nameless.add(user.getClass())) {
      LOG.log(
          System.Logger.Level.WARNING,
          "Versions get no actor, as a %s has no name and is no entity. Define an ActorSource bean."
              .formatted(user.getClass().getName()));
    }
    return key;
  }

  /** Loaded only with Spring Data. */
  private static final class Data {
    static @Nullable Object auditor(BeanFactory beans) {
      try {
        AuditorAware<?> auditors = beans.getBeanProvider(AuditorAware.class).getIfUnique();
        return auditors == null ? null : auditors.getCurrentAuditor().orElse(null);
      } catch (RuntimeException e) {
        // Many fail outside a request, where nothing used to ask them.
        LOG.log(System.Logger.Level.WARNING, "The AuditorAware gave no actor: " + e);
        return null;
      }
    }
  }
}
