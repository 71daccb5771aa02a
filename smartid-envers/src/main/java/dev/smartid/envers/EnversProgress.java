package dev.smartid.envers;

/**
 * How far an import has come, in rows of the entities' audit tables. Rows that an earlier run has
 * imported count as done.
 *
 * @param type the type that is being imported
 * @param done the rows of all types so far
 * @param total the rows of all types
 */
public record EnversProgress(String type, long done, long total) {}
