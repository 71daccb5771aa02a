package dev.smartid.benchmarks.comparison;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;
import org.hibernate.boot.registry.BootstrapServiceRegistryBuilder;
import org.hibernate.cfg.Configuration;
import org.jspecify.annotations.Nullable;

/** Who takes part. */
@SuppressWarnings("ImmutableEnumChecker") // the suppliers are constructors
enum Entrant {
  PLAIN("Plain Hibernate", Entities.Plain::new),
  BYSTANDER("Plain, beside SmartId", Entities.Bystander::new, Entities.Smart.class),
  FLOOR("Floor", Entities.Floor::new),
  ENVERS("Envers", Entities.Envers::new),
  AUDITED("`@Audited`", Entities.Audited::new),
  CHANGELOG("`@Audited`, `@Changelog`", Entities.Logged::new, Entities.Changeset.class),
  SOFT_DELETE("`@SoftDelete`", Entities.Soft::new),
  JAVERS("JaVers", Entities.Javers::new),
  SMARTID("**SmartId**", Entities.Smart::new),
  CAPTURE("With capture", Entities.Captured::new);

  /** The libraries that keep a history. */
  static final Set<Entrant> PEERS = Set.of(ENVERS, AUDITED, CHANGELOG, JAVERS);

  final String title;
  final Supplier<Item> create;
  final Class<? extends Item> entity;
  final @Nullable Class<?> companion;

  Entrant(String title, Supplier<Item> create) {
    this(title, create, null);
  }

  Entrant(String title, Supplier<Item> create, @Nullable Class<?> companion) {
    this.title = title;
    this.create = create;
    this.entity = create.get().getClass();
    this.companion = companion;
  }

  /**
   * Its entities for the order. {@code @SoftDelete} allows no lazy to-one, and JaVers needs its
   * Spring module to see through one.
   */
  Optional<Order.Model<?, ?, ?>> orders() {
    return Optional.ofNullable(
        switch (this) {
          case PLAIN ->
              new Order.Model<>(
                  Entities.PlainOrder::new, Entities.PlainLine::new, Entities.PlainCustomer::new);
          case ENVERS ->
              new Order.Model<>(
                  Entities.EnversOrder::new,
                  Entities.EnversLine::new,
                  Entities.EnversCustomer::new);
          case AUDITED ->
              new Order.Model<>(
                  Entities.AuditedOrder::new,
                  Entities.AuditedLine::new,
                  Entities.AuditedCustomer::new);
          case CHANGELOG ->
              new Order.Model<>(
                  Entities.LoggedOrder::new,
                  Entities.LoggedLine::new,
                  Entities.LoggedCustomer::new);
          case SMARTID ->
              new Order.Model<>(
                  Entities.SmartOrder::new, Entities.SmartLine::new, Entities.SmartCustomer::new);

          case BYSTANDER, FLOOR, SOFT_DELETE, JAVERS, CAPTURE -> null;
        });
  }

  /** JaVers sends six statements for each entity, so a hundred would take most of the run. */
  boolean writes(Size size) {
    return switch (size) {
      case ONE -> true;
      case HUNDRED -> this != JAVERS;
      case ORDER -> orders().isPresent();
    };
  }

  /** Creates its tables, and starts it. */
  Contender enter(Scratch scratch) {
    return switch (this) {
      case PLAIN, BYSTANDER, SOFT_DELETE -> new Contender(this, scratch);
      case FLOOR -> new FloorContender(scratch);
      case ENVERS -> new EnversContender(scratch);
      case AUDITED, CHANGELOG -> new AuditedContender(this, scratch);
      case JAVERS -> new JaversContender(scratch);
      case SMARTID, CAPTURE -> new SmartContender(this, scratch);
    };
  }

  /** Starts a persistence unit of some entities, set up for this entrant. */
  SessionFactory start(Scratch scratch, List<? extends Class<?>> entities, String schemaAction) {
    Configuration unit =
        new Configuration(
            new BootstrapServiceRegistryBuilder()
                .applyClassLoader(entities.get(0).getClassLoader())
                .build());
    entities.forEach(unit::addAnnotatedClass);
    Stream.ofNullable(companion).forEach(unit::addAnnotatedClass);
    Map<String, Object> settings =
        Map.of(
            "jakarta.persistence.nonJtaDataSource",
            scratch.pool,
            "hibernate.connection.provider_disables_autocommit",
            "true",
            "hibernate.hbm2ddl.auto",
            schemaAction,
            "hibernate.hbm2ddl.halt_on_error",
            "true",
            "hibernate.jdbc.batch_size",
            "50",
            "smartid.capture.enabled",
            String.valueOf(this == CAPTURE),
            "hibernate.integration.envers.enabled",
            String.valueOf(this == ENVERS),
            // Without it, @Audited does not start on MariaDB.
            "hibernate.temporal.table_strategy",
            "SINGLE_TABLE");
    unit.getProperties().putAll(settings);
    return unit.buildSessionFactory();
  }
}
