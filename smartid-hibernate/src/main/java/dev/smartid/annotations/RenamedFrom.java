package dev.smartid.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Names what a field used to be called, so that older versions still read. On a subclass in an
 * entity hierarchy it names the entity's former names.
 *
 * <p>It does not cover a type. Ids contain their type, so keep it with {@code @SmartEntity("old")}
 * when renaming the class.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD, ElementType.TYPE})
public @interface RenamedFrom {
  /** The former names, the latest first. */
  String[] value();
}
