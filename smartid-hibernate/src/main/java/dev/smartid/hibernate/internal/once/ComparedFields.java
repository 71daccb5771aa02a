package dev.smartid.hibernate.internal.once;

import dev.smartid.annotations.NotVersioned;
import dev.smartid.hibernate.internal.model.FieldAnnotations;
import jakarta.persistence.Version;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.hibernate.annotations.ValueGenerationType;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.ManagedMappingType;
import org.jspecify.annotations.Nullable;

/** Tells the fields that are a caller's data from those in which any two calls may differ. */
final class ComparedFields {
  private static final String SPRING_DATA = "org.springframework.data.annotation.";
  private static final Set<String> AUDIT =
      Set.of(
          SPRING_DATA + "CreatedBy",
          SPRING_DATA + "CreatedDate",
          SPRING_DATA + "LastModifiedBy",
          SPRING_DATA + "LastModifiedDate");
  private static final Pattern AUDIT_NAME =
      Pattern.compile(
          "(date|time)?(last)?(created?|creation|updated?|modified|modification|inserted)(at|on|date|time|timestamp)?",
          Pattern.CASE_INSENSITIVE);
  private static final List<Class<?>> TIMES =
      List.of(Temporal.class, Date.class, Calendar.class, Long.class);

  /** A constructor's time this near to the present is read from a clock, and no constant. */
  private static final Duration NEAR = Duration.ofDays(400);

  private final Map<ManagedMappingType, List<AttributeMapping>> byType = new ConcurrentHashMap<>();

  /** The fields of an entity or embeddable that a retry must repeat, by name. */
  List<AttributeMapping> of(ManagedMappingType type) {
    return byType.computeIfAbsent(type, ComparedFields::find);
  }

  private static List<AttributeMapping> find(ManagedMappingType type) {
    Class<?> owner = type.getJavaType().getJavaTypeClass();
    List<AttributeMapping> found = new ArrayList<>();
    type.forEachAttributeMapping(
        field -> {
          // Without a member, it is a hidden column of an entity, or a part of a CompositeUserType.
          boolean data =
              field.getPropertyAccess().getGetter().getMember() instanceof AnnotatedElement member
                  ? Arrays.stream(member.getAnnotations())
                      .map(Annotation::annotationType)
                      .noneMatch(ComparedFields::isNoData)
                  : type instanceof EmbeddableMappingType;
          if (data
              && !FieldAnnotations.has(owner, field.getAttributeName(), NotVersioned.class)
              && !(field instanceof BasicValuedModelPart basic
                  && (basic.isFormula()
                      || isGenerated(field)
                      || isAuditTime(field)
                      || isMadeUp(owner, field)))) {
            found.add(field);
          }
        });
    found.sort(Comparator.comparing(AttributeMapping::getAttributeName));
    return found;
  }

  private static boolean isNoData(Class<?> annotation) {
    return annotation == Version.class
        || annotation.isAnnotationPresent(ValueGenerationType.class)
        || AUDIT.contains(annotation.getName());
  }

  private static boolean isGenerated(AttributeMapping field) {
    return field.getGenerator() != null && field.getGenerator().generatesSometimes();
  }

  private static boolean isAuditTime(AttributeMapping field) {
    return TIMES.stream()
            .anyMatch(time -> time.isAssignableFrom(field.getJavaType().getJavaTypeClass()))
        && AUDIT_NAME.matcher(field.getAttributeName().replace("_", "")).matches();
  }

  /** Whether a new instance starts with a random value or the present time in a field. */
  private static boolean isMadeUp(Class<?> owner, AttributeMapping field) {
    Object first;
    Object second;
    try {
      Constructor<?> constructor = owner.getDeclaredConstructor();
      constructor.setAccessible(true);
      first = field.getValue(constructor.newInstance());
      second = field.getValue(constructor.newInstance());
    } catch (ReflectiveOperationException | RuntimeException e) {
      return false; // a record, or a getter that needs other fields
    }
    if (first == null || second == null) {
      return false;
    }
    Instant time = instantOf(first);
    return time != null
        ? Duration.between(time, Instant.now()).abs().compareTo(NEAR) < 0
        : !Objects.equals(ValueText.of(first), ValueText.of(second));
  }

  @SuppressWarnings("JavaUtilDate") // the application's field has that type
  private static @Nullable Instant instantOf(Object value) {
    if (value instanceof Date date) {
      return Instant.ofEpochMilli(date.getTime());
    }
    if (value instanceof LocalDateTime local) {
      return local.toInstant(ZoneOffset.UTC);
    }
    return value instanceof TemporalAccessor time && time.isSupported(ChronoField.INSTANT_SECONDS)
        ? Instant.from(time)
        : null;
  }
}
