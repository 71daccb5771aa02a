package dev.smartid.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * On the {@code @Id SmartId} of a {@link SmartEntity}: the id is the entity's type followed by its
 * parent's id, as in {@code email@message@99000}.
 *
 * <p>The id comes from {@code SmartSession.attach}, from the child's own to-one to its parent, or
 * from the application. However it came, the parent must exist and be live. The child goes to the
 * trash with its parent, and returns with it. The parent's class needs no field for the child.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD})
public @interface ComposedId {
  /** The value of {@link #via} that finds the fields by their type. */
  String ANY_FIELD = "*";

  /** The types that a parent may have. */
  String[] parent();

  /**
   * The child's to-one fields that hold its parent, at most one for each parent type. By default
   * every to-one to a parent type counts. Name the fields when another to-one has such a type, or
   * give {@code {}} when none of them is the parent.
   */
  String[] via() default ANY_FIELD;
}
