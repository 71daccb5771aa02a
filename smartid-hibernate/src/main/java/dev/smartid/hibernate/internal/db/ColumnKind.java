package dev.smartid.hibernate.internal.db;

/** The kinds of column whose values SQL can write as the library's JSON has them. */
public enum ColumnKind {
  TEXT,
  INTEGER,
  DECIMAL,
  DOUBLE,
  BOOLEAN,
  UUID,
  DATE,
  /** Without a zone, and no finer than a microsecond. */
  TIMESTAMP,
  /** With a zone, and no finer than a microsecond. */
  ZONED_TIMESTAMP,
  OTHER
}
