package dev.smartid.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Keeps a field in the history on purpose. Fields are versioned by default, but one that is named
 * like a password, secret or token stops start-up until it carries this or {@link NotVersioned}. On
 * an embedded value it covers every field inside.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD})
public @interface Versioned {}
