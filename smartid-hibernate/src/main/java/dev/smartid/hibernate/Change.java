package dev.smartid.hibernate;

import dev.smartid.SmartId;
import org.jspecify.annotations.Nullable;

/**
 * One field in which two versions differ.
 *
 * <p>A basic value is as the entity holds it. A reference is the target's {@link SmartId}, or the
 * value of its {@code @Id} if it has none. A collection is a {@code List} or {@code Map} of such
 * values, in which an embeddable is a {@code Map} of its fields.
 *
 * @param path the field's name; inside an embeddable, such as {@code address.city}
 * @param before its value in the first version
 * @param after its value in the second
 */
public record Change(String path, @Nullable Object before, @Nullable Object after) {}
