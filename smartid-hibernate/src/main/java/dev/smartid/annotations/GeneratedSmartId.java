package dev.smartid.annotations;

import dev.smartid.SmartId;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * On the {@code @Id SmartId} of a {@link SmartEntity}: {@code persist} gives the entity a
 * {@linkplain SmartId#random random id}, unless the application has assigned one.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD})
public @interface GeneratedSmartId {}
