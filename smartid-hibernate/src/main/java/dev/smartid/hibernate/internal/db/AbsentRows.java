package dev.smartid.hibernate.internal.db;

import java.util.List;
import java.util.function.Consumer;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Inserts rows unless their keys are taken. Unlike a failed insert, that leaves the transaction
 * usable. Where another transaction has just inserted a key, it waits to see whether that commits.
 */
public final class AbsentRows {
  private static final String DUPLICATE = "23505";

  private AbsentRows() {}

  /** As a resource, its failure on a broken connection does not hide the one that broke it. */
  private interface Release extends AutoCloseable {
    @Override
    void close();
  }

  /**
   * Inserts one row, and returns whether its key was free.
   *
   * @param into the table, and its columns in parentheses
   * @param key any text that tells this row's key from others
   */
  @SuppressWarnings("try")
  public static boolean insert(
      SharedSessionContractImplementor session,
      Database database,
      String into,
      String key,
      List<Sql.Parameter> row) {
    if (database != Database.MARIADB || Galera.isOn(session, database)) {
      return insertAll(session, database, into, List.of(row)) == 1;
    }
    // When a key's first holder rolls back, InnoDB deadlocks those who wait for it, if they are two
    // or more. So all but one wait for a named lock instead. InnoDB cannot see that wait, which
    // therefore ends early enough for it to find a real deadlock. Galera has no named locks.
    String name = "md5(concat_ws(' ', database(), ?))";
    Consumer<String> call =
        function -> Jdbc.update(session, new Sql("").add("do " + function, Sql.value(key)));
    call.accept("get_lock(" + name + ", @@innodb_lock_wait_timeout / 2)");
    try (Release release = () -> call.accept("release_lock(" + name + ")")) {
      return insertAll(session, database, into, List.of(row)) == 1;
    }
  }

  /** Inserts some hundreds of rows at most, and returns how many of their keys were free. */
  public static int insertAll(
      SharedSessionContractImplementor session,
      Database database,
      String into,
      List<List<Sql.Parameter>> rows) {
    String one = "(?" + ",?".repeat(rows.get(0).size() - 1) + ")";
    String values = into + " values " + one + ("," + one).repeat(rows.size() - 1);
    List<List<Sql.Parameter>> all = List.of(rows.stream().flatMap(List::stream).toList());
    return switch (database) {
      case POSTGRESQL ->
          Jdbc.batch(session, "insert into " + values + " on conflict do nothing", all)[0];
      case MARIADB -> Jdbc.batch(session, "insert ignore into " + values, all)[0];
      case H2 ->
          Jdbc.updateEach(session, "insert into " + into + " values " + one, rows, DUPLICATE);
    };
  }
}
