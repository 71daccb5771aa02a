package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.EnumSet;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.BeforeExecutionGenerator;
import org.hibernate.generator.EventType;
import org.hibernate.generator.EventTypeSets;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * The generator behind {@code @GeneratedSmartId}, {@code @ComposedId} and {@code @IdempotentId}.
 */
record SmartIdGenerator(EntityPersister persister, LazyRuntime runtime)
    implements BeforeExecutionGenerator {
  @Override
  public Object generate(
      SharedSessionContractImplementor session,
      @Nullable Object entity,
      @Nullable Object current,
      EventType event) {
    SmartType type = runtime.get().model().requireType(persister);
    // A stateless session passes no current value, and an HQL insert no entity.
    SmartId assigned = entity == null ? null : (SmartId) persister.getIdentifier(entity, session);
    if (!type.isComposed() && !type.declaration().hasDerivedId()) {
      return assigned != null ? assigned : runtime.get().newRows(session).randomId(type);
    }
    if (entity == null) {
      throw new InvalidSmartIdException("An insert of a %s must give its id.".formatted(type));
    }
    return type.isComposed()
        ? runtime.get().ids().composedId(session, type, entity, assigned)
        : runtime.get().derivedKeys().idOf(session, type, entity);
  }

  @Override
  public boolean allowAssignedIdentifiers() {
    return true;
  }

  @Override
  public EnumSet<EventType> getEventTypes() {
    return EventTypeSets.INSERT_ONLY;
  }
}
