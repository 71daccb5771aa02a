package dev.smartid.benchmarks.comparison;

import java.sql.Connection;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.hibernate.Session;
import org.javers.core.Javers;
import org.javers.core.JaversBuilder;
import org.javers.repository.jql.QueryBuilder;
import org.javers.repository.sql.DialectName;
import org.javers.repository.sql.SqlRepositoryBuilder;

/** JaVers on the transaction's connection, with one commit for each entity, as its aspects make. */
final class JaversContender extends Contender {
  private static final ThreadLocal<Connection> CONNECTION = new ThreadLocal<>();

  private final Javers javers;

  JaversContender(Scratch scratch) {
    super(Entrant.JAVERS, scratch);
    DialectName dialect =
        scratch.database == Database.POSTGRESQL ? DialectName.POSTGRES : DialectName.MYSQL;
    javers =
        factory.fromTransaction(
            session ->
                on(
                    session,
                    () ->
                        JaversBuilder.javers()
                            .withPrettyPrint(false)
                            .registerJaversRepository(
                                SqlRepositoryBuilder.sqlRepository()
                                    .withConnectionProvider(CONNECTION::get)
                                    .withDialect(dialect)
                                    .build())
                            .build()));
  }

  @Override
  List<String> historyTables() {
    return List.of("jv_snapshot", "jv_commit", "jv_global_id");
  }

  @Override
  void record(Session session, Write write, List<? extends Item> items) {
    for (Item item : items) {
      on(
          session,
          () ->
              write == Write.DELETE
                  ? javers.commitShallowDelete("benchmark", item)
                  : javers.commit("benchmark", item));
    }
  }

  @Override
  List<?> history(Session session, Object key) {
    return on(
        session,
        () -> javers.findSnapshots(QueryBuilder.byInstanceId(key, entrant.entity).build()));
  }

  @Override
  Item asOf(Session session, Object key, Instant time) {
    return on(
        session,
        () ->
            javers
                .<Item>findShadows(
                    QueryBuilder.byInstanceId(key, entrant.entity).toInstant(time).limit(1).build())
                .get(0)
                .get());
  }

  private static <T> T on(Session session, Supplier<T> work) {
    return session.doReturningWork(
        connection -> {
          CONNECTION.set(connection);
          return work.get();
        });
  }
}
