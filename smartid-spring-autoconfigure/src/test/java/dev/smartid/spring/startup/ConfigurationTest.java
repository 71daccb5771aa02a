package dev.smartid.spring.startup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.smartid.MappingRefusedException;
import dev.smartid.MissingSchemaException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.ActorSource;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.SmartListener;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.Tags;
import dev.smartid.hibernate.Trash;
import dev.smartid.spring.apps.domains.Domains;
import dev.smartid.spring.apps.domains.billing.Bill;
import dev.smartid.spring.apps.domains.billing.Bills;
import dev.smartid.spring.apps.domains.clash.Payer;
import dev.smartid.spring.apps.domains.people.People;
import dev.smartid.spring.apps.domains.people.Person;
import dev.smartid.spring.apps.migrated.Migrated;
import dev.smartid.spring.apps.shop.Invoice;
import dev.smartid.spring.apps.shop.Invoices;
import dev.smartid.spring.apps.shop.Shop;
import dev.smartid.spring.autoconfigure.SmartIdAutoConfiguration;
import dev.smartid.spring.testing.App;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.Scratch;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceException;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

/** Properties, beans and refusals at start-up, none of which depend on the database. */
class ConfigurationTest {
  private static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");
  private final Scratch scratch = Database.H2.createScratch();
  private final Scratch billing = Database.H2.createScratch();

  static class OwnBeans {
    @Bean
    ActorSource actor() {
      return () -> "batch";
    }

    @Bean
    Clock noon() {
      return Clock.fixed(NOON, ZoneOffset.UTC);
    }

    @Bean
    SmartMaintenance maintenance(EntityManagerFactory factory) {
      return SmartMaintenance.of(factory);
    }
  }

  public static class SilentListener implements SmartListener {
    @Override
    public void afterCommit(SmartEvent event) {}
  }

  @AfterEach
  void drop() {
    scratch.close();
    billing.close();
  }

  @Test
  void propertiesAndBeansReachHibernate() {
    try (App app =
        new App(
            scratch,
            List.of(Shop.class, OwnBeans.class),
            App.NO_WEB,
            "spring.main.lazy-initialization=true",
            "smartid.clock=noon",
            "smartid.future.orderLine.some-key=${server.port}",
            "smartid.listeners[0]=" + SilentListener.class.getName(),
            "smartid.listeners[1]=" + SilentListener.class.getName(),
            "smartid.shared=for all",
            "spring.jpa.properties.smartid.shared=for this unit")) {
      SmartId id = app.bean(Invoices.class).save(new Invoice()).id;

      assertThat(app.bean(EntityManagerFactory.class).getProperties())
          .containsEntry("smartid.future.orderLine.some-key", "0")
          .containsEntry(
              "smartid.listeners",
              SilentListener.class.getName() + "," + SilentListener.class.getName())
          .containsEntry("smartid.shared", "for this unit");
      assertThat(app.bean(History.class).versions(id))
          .extracting(EntityVersion::at, EntityVersion::actor)
          .containsExactly(tuple(NOON, "batch"));
      assertThat(app.context().getBeanNamesForType(SmartMaintenance.class))
          .containsExactly("maintenance");
    }
  }

  @Test
  void theSchemaIsCheckedAfterScriptsThatRunLate() {
    assertThat(
            DatabaseTest.causeOf(
                    MissingSchemaException.class,
                    () ->
                        new App(
                                scratch,
                                Migrated.class,
                                App.NO_WEB,
                                App.QUIET,
                                "spring.jpa.hibernate.ddl-auto=none",
                                "spring.jpa.defer-datasource-initialization=true",
                                "spring.sql.init.schema-locations=classpath:pet.sql")
                            .close())
                .statements())
        .contains(
            "alter table pet add column if not exists smartid_trashed bigint invisible default 0 not null");
  }

  @Test
  void twoUnitsCannotShareATypeOrHaveARuleForAnUnknownOne() {
    String packages = Bill.class.getPackageName() + "," + Payer.class.getPackageName();

    assertThat(
            DatabaseTest.causeOf(
                MappingRefusedException.class,
                () -> domains("billing.package=" + packages, "smartid.retain.bil.age=P1D").close()))
        .hasMessageContainingAll(
            "'person'",
            Person.class.getName(),
            Payer.class.getName(),
            "smartid.retain.bil.age: no persistence unit has this type");
  }

  @Test
  void aUnitOfAnotherProviderIsLeftAlone() {
    EntityManagerFactory foreign =
        (EntityManagerFactory)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {EntityManagerFactory.class},
                (proxy, method, arguments) ->
                    switch (method.getName()) {
                      case "hashCode" -> 1;
                      case "equals" -> proxy == arguments[0];
                      case "close" -> null;
                      default -> throw new PersistenceException("Not Hibernate.");
                    });

    try (AnnotationConfigApplicationContext context = contextWith(() -> foreign)) {
      assertThat(context.getBeanNamesForType(SmartSession.class)).hasSize(1);
    }
  }

  @Test
  void aUnitThatIsBuiltOutOfReachIsRefusedRatherThanLeftWithoutActors() {
    assertThat(
            DatabaseTest.causeOf(
                MappingRefusedException.class, () -> contextWith(() -> finished(Map.of())).close()))
        .hasMessageContainingAll(
            "handMade", "LocalContainerEntityManagerFactoryBean", "smartid.actor");

    ActorSource own = () -> "batch";
    try (AnnotationConfigApplicationContext context =
        contextWith(() -> finished(Map.of("smartid.actor", own, "smartid.tags.enabled", true)))) {
      assertThat(context.getBean(Tags.class).define("Urgent").id())
          .isEqualTo(SmartId.of("tag", "urgent"));
    }
  }

  @Test
  void theSchedulePrunesAndPurgesAcrossAllUnits() {
    try (App app =
        domains(
            "smartid.maintenance.cron=* * * * * *",
            "smartid.retain.person.trashed=PT0S",
            "smartid.retain.BILL.versions=1")) {
      People people = app.bean(People.class);
      Bills bills = app.bean(Bills.class);
      Bill bill = bills.save(new Bill());
      bill.payer = people.save(new Person()).id;
      bills.save(bill);
      people.save(new Person());
      people.deleteAll();

      assertThat(App.eventually(() -> app.count("Person"), rows -> rows < 2)).isOne();
      assertThat(app.bean(Trash.class).contains(bill.payer)).isTrue();
      assertThat(
              App.eventually(
                  () -> app.bean(History.class).versions(SmartId.of("bill", bill.id)).size(),
                  kept -> kept == 1))
          .isOne();
    }
  }

  @Test
  void aBadCronExpressionStopsStartUp() {
    assertThat(
            DatabaseTest.causeOf(
                SmartIdException.class,
                () -> domains("smartid.maintenance.cron=0 3 * * *").close()))
        .hasMessageContainingAll("smartid.maintenance.cron", "0 0 3 * * *");
  }

  @Test
  void theIdeKnowsEverySettingOfTheManual() throws IOException {
    List<String> known = new ArrayList<>();
    for (URL file :
        Collections.list(
            getClass()
                .getClassLoader()
                .getResources("META-INF/spring-configuration-metadata.json"))) {
      if (file.getPath().contains("smartid-spring-autoconfigure")) {
        for (Object property : (List<?>) JSON.std.mapFrom(file).get("properties")) {
          known.add((String) ((Map<?, ?>) property).get("name"));
        }
      }
    }
    Path docs = Path.of(System.getProperty("smartid.test.docs", "../docs"));
    String manual =
        Files.readString(docs.resolve("reference.md"))
            + Files.readString(docs.resolve("spring.md")).split("## Metrics", -1)[0];

    assertThat(
            Pattern.compile("(?m)^\\| `(smartid[.\\w-]*\\w)")
                .matcher(manual)
                .results()
                .map(row -> row.group(1)))
        .hasSizeGreaterThan(10)
        .isSubsetOf(known);
  }

  private static AnnotationConfigApplicationContext contextWith(
      Supplier<EntityManagerFactory> unit) {
    AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    context.registerBean("handMade", EntityManagerFactory.class, unit);
    context.register(SmartIdAutoConfiguration.class);
    context.refresh();
    return context;
  }

  /** As a bean method does that returns the factory, and not its factory bean. */
  private EntityManagerFactory finished(Map<String, Object> settings) {
    LocalContainerEntityManagerFactoryBean unit = new LocalContainerEntityManagerFactoryBean();
    unit.setDataSource(
        new DriverManagerDataSource(scratch.url(), scratch.user(), scratch.password()));
    unit.setPackagesToScan(Person.class.getPackageName());
    unit.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
    unit.setJpaPropertyMap(settings);
    unit.getJpaPropertyMap().put("hibernate.hbm2ddl.auto", "update");
    unit.afterPropertiesSet();
    return unit.getObject();
  }

  private App domains(String... more) {
    return new App(
        scratch,
        Domains.class,
        Stream.concat(
                Stream.of(App.NO_WEB, App.QUIET, "billing.url=" + billing.url()), Stream.of(more))
            .toArray(String[]::new));
  }
}
