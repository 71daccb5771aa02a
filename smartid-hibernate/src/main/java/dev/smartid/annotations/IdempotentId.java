package dev.smartid.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * On the {@code @Id SmartId} of a {@link SmartEntity}: the key is a SHA-256 of some fields, so the
 * same business data always makes the same id. Create such entities with {@code
 * SmartSession.persistOnce}. A plain {@code persist} of a duplicate is refused, and so is any
 * change to these fields.
 *
 * <p>Whoever knows the fields can work out the id, and test guesses of them against it. Where that
 * matters, use {@link IdempotencyKey}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD})
public @interface IdempotentId {
  /** The fields that make the key. Their order is part of it, and their names are not. */
  String[] value();

  /**
   * Further fields in which a retry may differ from the first call without being a conflict. A path
   * such as {@code lines.addedAt} names a field of an embeddable, or of an entity that is created
   * along. A field covers all that lies inside it.
   */
  String[] ignore() default {};

  /**
   * Fields that a retry must repeat although they look as if each call filled them anew, as a
   * {@code createdOn} or a field with a random default does. Start-up asks for each such field to
   * be listed here or under {@link #ignore}, by the same kind of path. Other fields are compared
   * without being listed.
   */
  String[] compare() default {};
}
