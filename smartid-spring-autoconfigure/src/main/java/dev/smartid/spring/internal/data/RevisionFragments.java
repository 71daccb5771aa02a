package dev.smartid.spring.internal.data;

import dev.smartid.annotations.SmartEntity;
import dev.smartid.spring.internal.units.PersistenceUnits;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.beans.MutablePropertyValues;
import org.springframework.beans.PropertyValue;
import org.springframework.beans.PropertyValues;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.beans.factory.support.AbstractAutowireCapableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionValueResolver;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.data.repository.core.support.RepositoryComposition.RepositoryFragments;
import org.springframework.data.repository.core.support.RepositoryFactoryBeanSupport;
import org.springframework.data.repository.core.support.RepositoryFragment;
import org.springframework.data.repository.history.RevisionRepository;

/**
 * Implements {@link RevisionRepository} for each repository of a smart entity that extends it.
 * Spring Data looks for no fragment of that interface, so {@code spring.factories} cannot name one.
 * A repository that Spring Data Envers builds is left to it.
 */
public final class RevisionFragments implements InstantiationAwareBeanPostProcessor {
  private static final String PROPERTY = "repositoryFragments";

  private final AbstractAutowireCapableBeanFactory beans;

  public RevisionFragments(AbstractAutowireCapableBeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public PropertyValues postProcessProperties(PropertyValues values, Object bean, String name) {
    if (!(bean instanceof RepositoryFactoryBeanSupport<?, ?, ?> factory) || isOfEnvers(factory)) {
      return values;
    }
    ResolvableType declared =
        ResolvableType.forClass(factory.getObjectType()).as(RevisionRepository.class);
    Class<?> entity = declared.getGeneric(0).toClass();
    if (AnnotationUtils.findAnnotation(entity, SmartEntity.class) == null) {
      return values;
    }
    RepositoryFragment<?> revisions =
        RepositoryFragment.implemented(
            new DefaultRevisionRepository<>(
                () -> beans.getBean(PersistenceUnits.class),
                entity,
                declared.getGeneric(2).toClass()));
    return new MutablePropertyValues(values)
        .add(PROPERTY, fragmentsIn(values, name).append(revisions));
  }

  private RepositoryFragments fragmentsIn(PropertyValues values, String name) {
    PropertyValue given = values.getPropertyValue(PROPERTY);
    return given != null
            && new BeanDefinitionValueResolver(beans, name, beans.getMergedBeanDefinition(name))
                    .resolveValueIfNecessary(given, given.getValue())
                instanceof RepositoryFragments fragments
        ? fragments
        : RepositoryFragments.empty();
  }

  private static boolean isOfEnvers(Object factory) {
    return Stream.<Class<?>>iterate(factory.getClass(), Objects::nonNull, Class::getSuperclass)
        .anyMatch(type -> type.getName().startsWith("org.springframework.data.envers."));
  }
}
