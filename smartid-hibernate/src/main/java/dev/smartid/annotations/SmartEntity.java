package dev.smartid.annotations;

import dev.smartid.SmartId;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives an entity a type, a history and a trash, or only one of these two if {@link #keep} says so.
 *
 * <p>By default every committed change appends a version, and {@code EntityManager.remove} marks
 * the row instead of deleting it. The {@code @Id} may be a {@link SmartId}, a whole number, a
 * {@code UUID}, a {@code String}, an enum or a date, or a composite key of these.
 *
 * <p>In an entity hierarchy the annotation goes on the root, and subclasses share its type. On a
 * mapped superclass it applies to each entity that extends it.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface SmartEntity {
  /**
   * The first segment of the entity's ids: a letter, then letters and digits, 63 at most. By
   * default it is the entity's name with a lower-case first letter. Stored ids contain it, so set
   * it explicitly before renaming the class.
   */
  String value() default "";

  /** Whether the entity has a history, a trash, or both. */
  Keep keep() default Keep.ALL;

  /** What a delete does while live rows still refer to the entity. */
  WhenReferenced whenReferenced() default WhenReferenced.ALLOW;
}
