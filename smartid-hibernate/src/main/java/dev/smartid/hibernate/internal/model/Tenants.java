package dev.smartid.hibernate.internal.model;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.orm.TenantFilter;
import dev.smartid.hibernate.internal.transactions.OwnSessions;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.hibernate.StatelessSession;
import org.hibernate.Transaction;
import org.hibernate.annotations.TenantId;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.descriptor.java.JavaType;
import org.jspecify.annotations.Nullable;

/** Tenants that share tables, and are told apart by a {@code @TenantId} column. */
public final class Tenants {
  /** The tenant that the history stores for an entity without a {@code @TenantId}. */
  public static final String SHARED = "";

  /** How many characters of a tenant the history can store. */
  public static final int MAX_LENGTH = 255;

  /** For each type of tenant, the text of a value that no application gives to a real one. */
  private static final Map<Class<?>, String> NOBODY =
      Map.of(
          String.class, UUID.randomUUID().toString(),
          UUID.class, UUID.randomUUID().toString(),
          BigDecimal.class, String.valueOf(Long.MIN_VALUE),
          BigInteger.class, String.valueOf(Long.MIN_VALUE),
          Long.class, String.valueOf(Long.MIN_VALUE),
          Integer.class, String.valueOf(Integer.MIN_VALUE),
          Short.class, String.valueOf(Short.MIN_VALUE),
          Byte.class, String.valueOf(Byte.MIN_VALUE),
          Character.class, "\u0001");

  private Tenants() {}

  /**
   * The tenant that a session is confined to. Null for the root tenant, and where there are none.
   */
  public static @Nullable Object of(SharedSessionContractImplementor session) {
    return session.getLoadQueryInfluencers().getEnabledFilter(TenantFilter.NAME) == null
        ? null
        : session.getTenantIdentifierValue();
  }

  /**
   * The tenant, as the history stores it, whose entities of a type a session may see. Null for all.
   */
  public static @Nullable String scope(SharedSessionContractImplementor session, SmartType type) {
    return type.tenant() == null ? SHARED : Objects.toString(of(session), null);
  }

  /**
   * The tenants, as the history stores them, whose entities of any type a session may see. Empty
   * for all.
   */
  public static List<String> scopes(SharedSessionContractImplementor session) {
    Object tenant = of(session);
    return tenant == null ? List.of() : List.of(SHARED, tenant.toString());
  }

  /** The tenant that the application's resolver gives to this thread, if any. */
  public static @Nullable Object current(SessionFactoryImplementor factory) {
    CurrentTenantIdentifierResolver<Object> resolver = factory.getCurrentTenantIdentifierResolver();
    return resolver == null ? null : resolver.resolveCurrentTenantIdentifier();
  }

  /**
   * Opens a session for work on a whole database: that of a tenant, or with null the current one.
   */
  public static StatelessSession openFor(
      SessionFactoryImplementor factory, @Nullable Object tenant) {
    return OwnSessions.stateless(factory, forWholeDatabase(factory, tenant));
  }

  /** The tenant to open such a session with. Null for the current one. */
  public static @Nullable Object forWholeDatabase(
      SessionFactoryImplementor factory, @Nullable Object tenant) {
    if (tenant != null
        || !factory.getDefinedFilterNames().contains(TenantFilter.NAME)
        || factory.getSessionFactoryOptions().isMultiTenancyEnabled()) {
      return tenant;
    }
    // Hibernate opens no session without a tenant, although this work does not need one.
    JavaType<Object> type = factory.getTenantIdentifierJavaType();
    return type.fromString(NOBODY.getOrDefault(type.getJavaTypeClass(), "0"));
  }

  /**
   * The tenant under which to store what a session attaches to its transaction. It is {@link
   * #SHARED} for the root tenant, and for the one that {@link #forWholeDatabase} makes up.
   */
  public static String ownerOf(SharedSessionContractImplementor session) {
    Object tenant = of(session);
    return tenant == null || tenant.equals(forWholeDatabase(session.getFactory(), null))
        ? SHARED
        : tenant.toString();
  }

  /** Tells apart the databases of a factory, where each tenant has its own schema or database. */
  public static Object databaseOf(SharedSessionContractImplementor session) {
    return session.getFactory().getSessionFactoryOptions().isMultiTenancyEnabled()
        ? Objects.requireNonNullElse(session.getTenantIdentifierValue(), SHARED)
        : SHARED;
  }

  /** Runs work in a transaction of its own, in a session from {@link #openFor}. */
  public static <T> T callApart(
      SessionFactoryImplementor factory,
      @Nullable Object tenant,
      Function<SharedSessionContractImplementor, T> work) {
    return callAndClose(openFor(factory, tenant), work);
  }

  /** Runs work in a new session's only transaction. */
  public static <T> T callAndClose(
      StatelessSession session, Function<SharedSessionContractImplementor, T> work) {
    try (session) {
      Transaction transaction = OwnSessions.begin(session);
      try {
        T result = work.apply((SharedSessionContractImplementor) session);
        transaction.commit();
        return result;
      } catch (Throwable e) {
        OwnSessions.rollBack(transaction, e);
        throw e;
      }
    }
  }

  /** The keys, among the given ones, whose rows belong to another tenant than the session's. */
  public static Set<Object> keysOfOthers(
      SharedSessionContractImplementor session, EntityPersister root, List<Object> keys) {
    Set<Object> others = new HashSet<>();
    SqlColumn tenant = columnOf(root);
    if (tenant != null) {
      KeyColumns key = EntityTables.keyIn(root, tenant.table());
      for (List<Object> chunk : Sql.chunks(keys)) {
        Jdbc.query(
            session,
            new Sql(
                    "select "
                        + key.list("t")
                        + " from "
                        + EntityTables.sourceOf(root, tenant.table())
                        + " t where ")
                .add(key.in("t", chunk))
                .add(
                    " and t." + tenant.name() + " <> ?",
                    tenant.parameter(
                        tenant
                            .mapping()
                            .convertToRelationalValue(session.getTenantIdentifierValue()))),
            row -> others.add(requireNonNull(key.read(row, 1, session))));
      }
    }
    return others;
  }

  /** The {@code @TenantId} column of an entity, smart or plain, if it has one. */
  public static @Nullable SqlColumn columnOf(EntityPersister root) {
    List<SqlColumn> found = new ArrayList<>();
    find(root.getMappedClass(), root.getIdentifierMapping(), found);
    root.forEachAttributeMapping(attribute -> find(root.getMappedClass(), attribute, found));
    return found.isEmpty() ? null : found.get(0);
  }

  private static void find(Class<?> owner, ModelPart part, List<SqlColumn> found) {
    if (part instanceof EmbeddableValuedModelPart embedded) {
      EmbeddableMappingType type = embedded.getEmbeddableTypeDescriptor();
      type.forEachAttributeMapping(
          attribute -> find(type.getJavaType().getJavaTypeClass(), attribute, found));
    } else if (part instanceof AttributeMapping attribute
        && part instanceof BasicValuedModelPart basic
        && FieldAnnotations.has(owner, attribute.getAttributeName(), TenantId.class)) {
      found.add(SqlColumn.of(basic));
    }
  }
}
