package dev.smartid.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs a test class, and its subclasses, once on each {@linkplain Database#available() available}
 * database. The class or a superclass declares the field {@code @Parameter Database database}. A
 * {@code @BeforeParameterizedClassInvocation} method can take the database as its argument.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ParameterizedClass(name = "{0}")
@MethodSource("dev.smartid.testing.Database#available")
public @interface OnEveryDatabase {}
