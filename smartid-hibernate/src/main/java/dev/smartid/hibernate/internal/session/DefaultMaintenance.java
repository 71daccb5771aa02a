package dev.smartid.hibernate.internal.session;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.BaselineReport;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.hibernate.internal.history.Auditor;
import dev.smartid.hibernate.internal.history.Versions;
import dev.smartid.hibernate.internal.model.RowLog;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.schema.MissingDdl;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.TextLog;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.hibernate.StatelessSession;
import org.hibernate.Transaction;
import org.hibernate.binder.internal.TenantIdBinder;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Runs maintenance in stateless sessions of its own, one for each short transaction. */
public final class DefaultMaintenance implements SmartMaintenance {
  private final SessionFactoryImplementor factory;
  private final @Nullable Object tenant;
  private final SmartModel model;
  private final Versions versions;

  /** Takes the tenant to connect as, or null for the current one. */
  public DefaultMaintenance(EntityManagerFactory factory, @Nullable Object tenant) {
    this.factory = factory.unwrap(SessionFactoryImplementor.class);
    this.tenant = tenant;
    SmartRuntime runtime = SmartRuntime.require(this.factory);
    this.model = runtime.model();
    this.versions = runtime.versions();
  }

  @Override
  public SmartMaintenance forTenant(Object other) {
    return new DefaultMaintenance(factory, requireNonNull(other, "tenant must not be null"));
  }

  @Override
  public BaselineReport baseline() {
    long[] recorded = new long[1];
    long checked =
        survey(
            (type, findings) ->
                inTransaction(
                    session -> {
                      List<RowState> locked = lock(session, findings.keySet());
                      Auditor auditor = new Auditor(versions, session);
                      recorded[0] +=
                          problems(
                                  auditor.compare(
                                      type, locked.stream().map(RowState::row).toList()))
                              .size();
                      auditor.record(locked);
                      return locked;
                    }));
    return new BaselineReport(checked, recorded[0]);
  }

  @Override
  public VerifyReport verify() {
    List<SmartId> differing = new ArrayList<>();
    long[] withoutHistory = new long[1];
    long checked =
        survey(
            (type, findings) -> {
              List<RowRef> inDoubt =
                  findings.entrySet().stream()
                      .filter(finding -> finding.getValue() == Auditor.Finding.DIFFERS)
                      .map(Map.Entry::getKey)
                      .toList();
              withoutHistory[0] += findings.size() - inDoubt.size();
              inTransaction(
                      session ->
                          problems(
                              new Auditor(versions, session)
                                  .compare(
                                      type,
                                      lock(session, inDoubt).stream().map(RowState::row).toList())))
                  .keySet()
                  .forEach(row -> differing.add(row.id()));
            });
    Set<String> unknownTypes = inTransaction(session -> versions.table(session).search().types());
    List<SmartId> withoutRow = new ArrayList<>();
    for (SmartType type : model.types()) {
      unknownTypes.remove(type.name());
      findWithoutRow(type, withoutRow);
    }
    return new VerifyReport(
        checked,
        withoutHistory[0],
        differing.stream().sorted().toList(),
        withoutRow.stream().sorted().toList(),
        Collections.unmodifiableSet(unknownTypes));
  }

  @Override
  public List<String> missingDdl() {
    return inTransaction(session -> MissingDdl.of(model, session));
  }

  /**
   * Compares every row without locking it, hands over those that do not match, and returns how many
   * there are in all.
   */
  private long survey(BiConsumer<SmartType, Map<RowRef, Auditor.Finding>> followUp) {
    long[] checked = new long[1];
    for (SmartType type : model.types()) {
      inTransaction(session -> RowLog.where(session, type, "1 = 1"))
          .forEachBlock(
              block ->
                  Sql.chunks(block)
                      .forEach(
                          rows -> {
                            Map<RowRef, Auditor.Finding> findings =
                                inTransaction(
                                    session -> new Auditor(versions, session).compare(type, rows));
                            checked[0] += findings.size();
                            Map<RowRef, Auditor.Finding> problems = problems(findings);
                            if (!problems.isEmpty()) {
                              followUp.accept(type, problems);
                            }
                          }));
    }
    return checked[0];
  }

  private void findWithoutRow(SmartType type, List<SmartId> withoutRow) {
    TextLog ids =
        inTransaction(
            session -> {
              TextLog log = new TextLog();
              versions.table(session).search().forEachEntity(type, id -> log.add(id.toString()));
              return log;
            });
    ids.forEachBlock(
        lines -> {
          List<SmartId> block = lines.stream().map(SmartId::parse).toList();
          Set<SmartId> present =
              inTransaction(
                      session ->
                          RowState.read(
                              session,
                              model.flavor(),
                              block.stream().flatMap(id -> type.rowSpelledBy(id).stream()).toList(),
                              RowLock.NONE))
                  .stream()
                  .map(state -> state.row().id())
                  .collect(toSet());
          block.stream().filter(id -> !present.contains(id)).forEach(withoutRow::add);
        });
  }

  /**
   * As the first statement of its transaction, this also makes MariaDB's snapshot as new as the
   * locks.
   */
  private List<RowState> lock(SharedSessionContractImplementor session, Collection<RowRef> rows) {
    return RowState.read(session, model.flavor(), rows, RowLock.EXCLUSIVE);
  }

  private static Map<RowRef, Auditor.Finding> problems(Map<RowRef, Auditor.Finding> findings) {
    Map<RowRef, Auditor.Finding> problems = new LinkedHashMap<>(findings);
    problems.values().removeIf(finding -> finding == Auditor.Finding.MATCHES);
    return problems;
  }

  private <T> T inTransaction(Function<SharedSessionContractImplementor, T> work) {
    try (StatelessSession session = Tenants.openFor(factory, tenant)) {
      SharedSessionContractImplementor implementor = (SharedSessionContractImplementor) session;
      implementor.getLoadQueryInfluencers().disableFilter(TenantIdBinder.FILTER_NAME);
      Transaction transaction = session.beginTransaction();
      try {
        T result = work.apply(implementor);
        transaction.commit();
        return result;
      } finally {
        if (transaction.isActive()) {
          transaction.rollback();
        }
      }
    }
  }
}
