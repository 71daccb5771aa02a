package dev.smartid.hibernate.internal.db.mariadb;

import dev.smartid.hibernate.internal.db.CaptureSql;
import dev.smartid.hibernate.internal.db.CheckedInserts;
import dev.smartid.hibernate.internal.db.Cluster;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.PlainJdbc;
import dev.smartid.hibernate.internal.db.RepeatableDdl;
import dev.smartid.hibernate.internal.db.RowSets;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.innodb.InnoDbDatabase;
import dev.smartid.hibernate.internal.db.innodb.InnoDbRowSets;
import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.hibernate.dialect.MariaDBDialect;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** MariaDB, alone or as a node of a Galera cluster. */
public final class MariaDbDatabase extends InnoDbDatabase {
  private static final WeakIdentityMap<Optional<Cluster>> CLUSTERS = new WeakIdentityMap<>();

  @Override
  public CaptureSql capture() {
    return new MariaDbCapture();
  }

  @Override
  public RowSets rowSets() {
    return new InnoDbRowSets(/* readsTemporaryTwice= */ true);
  }

  @Override
  public CheckedInserts checkedInserts() {
    return new MariaDbCheckedInserts();
  }

  public MariaDbDatabase() {
    super(new MariaDBDialect());
  }

  @Override
  public BigDecimal storedFraction(BigDecimal fraction, int digits) {
    return fraction.setScale(digits, RoundingMode.DOWN);
  }

  @Override
  public boolean checksSnapshot(SharedSessionContractImplementor session) {
    return SnapshotIsolation.isOn(session);
  }

  @Override
  public String withoutSnapshotCheck(SharedSessionContractImplementor session, String sql) {
    return SnapshotIsolation.exempt(session, sql);
  }

  @SuppressWarnings("try")
  @Override
  public <T extends @Nullable Object> T withoutSnapshotCheck(
      SharedSessionContractImplementor session, Supplier<T> reads) {
    if (!checksSnapshot(session)) {
      return reads.get();
    }
    String variable = SnapshotIsolation.VARIABLE;
    Jdbc.update(session, new Sql("set @smartid_check = @@%1$s, %1$s = off".formatted(variable)));
    Sql restore = new Sql("set " + variable + " = @smartid_check");
    try (Cleanup restoring = () -> Jdbc.update(session, restore)) {
      return reads.get();
    }
  }

  @Override
  public Sql together(SharedSessionContractImplementor session, List<Sql> statements) {
    Sql block = new Sql("begin not atomic ");
    for (Sql each : statements) {
      block.add(withoutSnapshotCheck(session, each.text()) + "; ").bind(each.parameters());
    }
    return block.add("end");
  }

  /** Galera has no named locks. */
  @Override
  public boolean insertAbsent(
      SharedSessionContractImplementor session, String into, String key, List<Sql.Parameter> row) {
    return cluster(session).isPresent()
        ? insertAllAbsent(session, into, List.of(row)) == 1
        : super.insertAbsent(session, into, key, row);
  }

  @Override
  public boolean tryWrite(Connection connection, String write, List<Object> values)
      throws SQLException {
    return PlainJdbc.tryWrite(
        connection,
        "set statement innodb_lock_wait_timeout = 0 for " + write,
        values,
        e -> isLockConflict(e) || e.getErrorCode() == SnapshotIsolation.ROW_HAS_CHANGED);
  }

  /** InnoDB checks foreign keys row by row. */
  @Override
  public String deleteCycleFrom(String table) {
    return "set statement foreign_key_checks = 0 for delete from " + table;
  }

  /** Asks once for each persistence unit. */
  @SuppressWarnings("NullableOptional") // null until it has asked
  @Override
  public RepeatableDdl ddl() {
    return new MariaDbDdl();
  }

  @Override
  public Optional<Cluster> cluster(SharedSessionContractImplementor session) {
    Optional<Cluster> cluster = CLUSTERS.get(session.getFactory());
    if (cluster == null) {
      cluster = Galera.of(session);
      CLUSTERS.put(session.getFactory(), cluster);
    }
    return cluster;
  }
}
