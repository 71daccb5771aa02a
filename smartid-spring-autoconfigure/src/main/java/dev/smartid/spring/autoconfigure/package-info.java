/**
 * The auto-configurations. Their names are API, so that they can be excluded; their members are
 * not.
 */
@NullMarked
package dev.smartid.spring.autoconfigure;

import org.jspecify.annotations.NullMarked;
