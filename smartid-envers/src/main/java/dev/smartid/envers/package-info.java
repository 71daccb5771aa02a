/**
 * Imports the history that Hibernate Envers has recorded. Start at {@link
 * dev.smartid.envers.EnversImport}.
 */
@NullMarked
package dev.smartid.envers;

import org.jspecify.annotations.NullMarked;
