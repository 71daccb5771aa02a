package dev.smartid.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a test of a {@link DatabaseTest} whose application writes, locks or refers to a row that
 * another transaction has changed since its snapshot. MariaDB 11.8 refuses that by default, with or
 * without the library, so the test's connections switch {@code innodb_snapshot_isolation} off.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface OverwritesNewerRows {}
