package dev.smartid.hibernate.internal.session;

import static java.util.Objects.requireNonNull;

import dev.smartid.MissingSchemaException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.SmartUnit;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.schema.MissingDdl;
import dev.smartid.hibernate.internal.upgrade.OldSchema;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Describes a persistence unit, which need not have smart entities. */
public final class DefaultSmartUnit implements SmartUnit {
  private static final System.Logger LOG = System.getLogger(SmartUnit.class.getName());

  private final SessionFactoryImplementor factory;

  public DefaultSmartUnit(EntityManagerFactory factory) {
    this.factory =
        requireNonNull(factory, "factory must not be null").unwrap(SessionFactoryImplementor.class);
  }

  @Override
  public Map<String, Class<?>> types() {
    Map<String, Class<?>> types = new TreeMap<>();
    SmartModel model = SmartRuntime.modelOf(factory);
    if (model != null) {
      model.types().forEach(type -> types.put(type.name(), type.persister().getMappedClass()));
    }
    return Collections.unmodifiableMap(types);
  }

  @Override
  public Optional<SmartId> idOf(Class<?> type, Object key) {
    requireNonNull(type, "type must not be null");
    SmartType smart = SmartRuntime.require(factory).model().requireType(type);
    return Optional.ofNullable(smart.rowIfComplete(requireNonNull(key, "key must not be null")))
        .map(RowRef::id)
        .filter(id -> id.type().equals(smart.name()));
  }

  @Override
  public void checkSchema() {
    SmartModel model = SmartRuntime.modelOf(factory);
    if (model == null) {
      return;
    }
    List<String> missing = Tenants.callApart(factory, null, session -> check(model, session));
    if (!missing.isEmpty()) {
      LOG.log(
          System.Logger.Level.WARNING,
          "The database lacks indexes that SmartId uses, has unique constraints under which trashed rows keep their values, or has columns of an earlier release. Add these statements to a migration:\n\n"
              + model.database().ddl().script(missing));
    }
  }

  /** Returns the missing statements, if the database can be used without them. */
  private List<String> check(SmartModel model, SharedSessionContractImplementor session) {
    OldSchema schema = new OldSchema(model, session);
    List<String> missing = schema.missingDdl();
    if (schema.needsDdl()) {
      throw new MissingSchemaException(
          "The database is in the format of SmartId 0.1.0. Stop the nodes of that release, and start with smartid.schema.upgrade=true, which runs what is missing and then SmartMaintenance.upgrade(). If migrations own the schema, first add these statements to one:",
          missing);
    }
    if (MissingDdl.addsTableOrColumn(missing)) {
      List<String> all = new ArrayList<>(missing);
      if (SmartRuntime.isIn(factory)) {
        all.addAll(SmartRuntime.of(factory).history().capture().triggers().missing(session));
      }
      throw new MissingSchemaException(all, model.database().ddl().script(all));
    }
    if (SmartRuntime.isIn(factory)) {
      SmartRuntime.of(factory).format().require(session);
    }
    return missing;
  }
}
