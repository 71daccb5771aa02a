package dev.smartid.hibernate.internal.db.mariadb;

import dev.smartid.hibernate.internal.db.Cluster;
import dev.smartid.hibernate.internal.db.PlainJdbc;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.innodb.InnoDbDatabase;
import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.hibernate.dialect.MariaDBDialect;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** MariaDB, alone or as a node of a Galera cluster. */
public final class MariaDbDatabase extends InnoDbDatabase {
  private static final WeakIdentityMap<Optional<Cluster>> CLUSTERS = new WeakIdentityMap<>();

  public MariaDbDatabase() {
    super(new MariaDBDialect());
  }

  @Override
  public BigDecimal storedFraction(BigDecimal fraction, int digits) {
    return fraction.setScale(digits, RoundingMode.DOWN);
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
        InnoDbDatabase::isLockConflict);
  }

  /** InnoDB checks foreign keys row by row. */
  @Override
  public String deleteCycleFrom(String table) {
    return "set statement foreign_key_checks = 0 for delete from " + table;
  }

  /** Asks once for each persistence unit. */
  @SuppressWarnings("NullableOptional") // null until it has asked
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
