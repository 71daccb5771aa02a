/**
 * What a Spring application writes against, beside the beans of {@link dev.smartid.hibernate}.
 *
 * <p>No argument may be null, and no result is, unless it is marked {@code @Nullable}.
 */
@NullMarked
package dev.smartid.spring;

import org.jspecify.annotations.NullMarked;
