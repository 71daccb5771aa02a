package dev.smartid.hibernate;

import org.jspecify.annotations.Nullable;

/**
 * One step in the timeline of a field. The values are as in a {@link Change}, and that of an
 * embedded field is a {@code Map} of its fields.
 *
 * @param version the version that changed the field, which says when, who and why
 * @param before its value until then, which is null or empty for an entity's first version
 * @param after its value in that version
 */
public record FieldChange(EntityVersion version, @Nullable Object before, @Nullable Object after) {}
