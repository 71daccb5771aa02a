package dev.smartid.spring.internal.units;

import dev.smartid.SmartId;
import dev.smartid.hibernate.ActorSource;
import java.security.Principal;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.data.domain.AuditorAware;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.util.ClassUtils;

/** The actor as the application's {@code AuditorAware} has it, or else as Spring Security does. */
public final class CurrentUser implements ActorSource {
  private static final System.Logger LOG = System.getLogger(ActorSource.class.getName());
  private static final boolean HAS_DATA = isPresent("org.springframework.data.domain.AuditorAware");
  private static final boolean HAS_SECURITY =
      isPresent("org.springframework.security.core.Authentication");

  private final BeanFactory beans;

  public CurrentUser(BeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public @Nullable String currentActor() {
    Object auditor = HAS_DATA ? Data.auditor(beans) : null;
    if (auditor instanceof CharSequence
        || auditor instanceof Number
        || auditor instanceof UUID
        || auditor instanceof SmartId) {
      return auditor.toString();
    }
    if (auditor instanceof Principal principal) {
      return principal.getName();
    }
    // Any other object's toString() may say nothing, or too much.
    String name = HAS_SECURITY ? Security.nameOf(auditor) : null;
    return name != null || auditor == null ? name : keyOf(auditor);
  }

  private @Nullable String keyOf(Object user) {
    for (BoundUnit unit : beans.getBean(Units.class).all()) {
      if (unit.factory().getMetamodel().getEntities().stream()
          .anyMatch(entity -> entity.getJavaType().isInstance(user))) {
        return Objects.toString(unit.factory().getPersistenceUnitUtil().getIdentifier(user), null);
      }
    }
    return null;
  }

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, CurrentUser.class.getClassLoader());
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

  /** Loaded only with Spring Security. */
  private static final class Security {
    static @Nullable String nameOf(@Nullable Object auditor) {
      if (auditor instanceof UserDetails user) {
        return user.getUsername();
      }
      Authentication current = SecurityContextHolder.getContext().getAuthentication();
      return current == null || current instanceof AnonymousAuthenticationToken
          ? null
          : current.getName();
    }
  }
}
