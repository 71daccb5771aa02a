package dev.smartid.envers.internal;

import org.hibernate.envers.RevisionType;

/** A row of an audit table. */
record AuditRow<T>(long revision, RevisionType type, T data) {}
