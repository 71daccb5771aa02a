package dev.smartid.spring.data;

import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static dev.smartid.hibernate.EntityVersion.Status.TRASHED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.DocumentUpgrade;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.FieldChange;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Importer;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.SmartListener;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.Tags;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionDetails;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.spring.apps.shop.Customer;
import dev.smartid.spring.apps.shop.Customers;
import dev.smartid.spring.apps.shop.Invoice;
import dev.smartid.spring.apps.shop.Invoices;
import dev.smartid.spring.apps.shop.Item;
import dev.smartid.spring.apps.shop.Items;
import dev.smartid.spring.apps.shop.Receipt;
import dev.smartid.spring.apps.shop.Shop;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.AppTest;
import dev.smartid.testing.Scratch;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.persistence.EntityManagerFactory;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.domain.AuditorAware;
import org.springframework.data.domain.Example;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.Sort;
import org.springframework.data.jpa.domain.Specification;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.IllegalTransactionStateException;

/** Spring Data's repositories and the library's beans, without a web server. */
class RepositoryTest extends AppTest {
  private Customers customers;
  private Invoices invoices;
  private Hooks hooks;

  static class Hooks {
    volatile Supplier<Object> auditor = () -> null;
    volatile Consumer<SmartEvent> listener = event -> {};

    @Bean
    AuditorAware<Object> auditors() {
      return () -> Optional.ofNullable(auditor.get());
    }

    @Bean
    SmartListener listener(Customers needsTheUnit) {
      return event -> listener.accept(event);
    }

    @Bean
    DocumentUpgrade upgrade() {
      return (version, document) -> document.replace("name", "Old spelling", "New spelling");
    }

    @Bean
    MeterRegistry registry() {
      return new SimpleMeterRegistry();
    }
  }

  @Override
  protected App start(Scratch empty) {
    return new App(empty, List.of(Shop.class, Hooks.class), App.NO_WEB);
  }

  @BeforeEach
  void reset() {
    customers = app.bean(Customers.class);
    invoices = app.bean(Invoices.class);
    hooks = app.bean(Hooks.class);
    hooks.auditor = () -> null;
    hooks.listener = event -> {};
    customers.deleteAllInBatch();
  }

  @Test
  void saveInsertsUnderAnAssignedId() {
    Invoice invoice = Invoice.withOneItem();
    invoice.id = SmartId.of("invoice", "2026/1");
    Item versioned = new Item();
    versioned.id = SmartId.of("item", "assigned");

    assertThat(invoices.save(invoice).id).isEqualTo(invoice.id);
    assertThat(app.bean(Items.class).saveAndFlush(versioned).id).isEqualTo(versioned.id);
    assertThat(invoices.existsById(invoice.id)).isTrue();
    assertThat(versions(invoice.id)).hasSize(1);
    assertThat(versions(versioned.id)).hasSize(1);
  }

  @Test
  void aRepositorySaysWhoChangedWhat() {
    Customer ann = save("Ann");
    ann.email = "ann@who.example";
    customers.save(ann);
    Pageable newest = PageRequest.of(0, 1, Sort.by("at").descending());

    assertThat(customers.changes(ann.id, "email"))
        .extracting(FieldChange::after)
        .containsExactly(ann.email);
    assertThat(customers.blame(ann.id).get("email").number()).isEqualTo(2);
    Slice<VersionDetails<Customer>> last = customers.findVersionDetails(ann.id, newest);
    assertThat(last.hasNext()).isTrue();
    assertThat(last.getContent().get(0).changes())
        .containsExactly(new Change("email", null, ann.email));
    assertThat(customers.searchVersions(VersionQuery.all().where("email", ann.email), newest))
        .extracting(details -> details.entity().id)
        .containsExactly(ann.id);
  }

  @Test
  void theAnswersCanBeReturnedAsJson() throws IOException {
    Customer ann = save("Ann");
    History history = app.bean(History.class);
    VersionQuery query = VersionQuery.all().ofEntity(SmartId.of("customer", ann.id));
    ObjectMapper mapper =
        new ObjectMapper()
            .registerModule(
                new SimpleModule().addSerializer(Instant.class, ToStringSerializer.instance));

    assertThat(mapper.writeValueAsString(history.details(Customer.class, query, Paging.newest(1))))
        .contains(
            "\"action\":\"CREATED\"",
            "\"entity\":{",
            "\"changes\":[{\"path\":\"name\",\"before\":null,\"after\":\"Ann\"}]");
    assertThat(mapper.writeValueAsString(history.transactions(query, Paging.newest(1))))
        .contains("\"touched\":[{\"id\":\"customer@" + ann.id, "\"touchedMore\":false");
  }

  @Test
  void saveRevivesNothing() {
    Customer ann = save("Ann");
    customers.deleteById(ann.id);

    assertThatThrownBy(() -> customers.save(ann)).isInstanceOf(TrashedException.class);
    assertThat(customers.isTrashed(ann.id)).isTrue();
  }

  @Test
  void everyDeleteTrashesWithAVersionThatNamesTheAuditor() {
    Map<String, Consumer<Customer>> deletes = new LinkedHashMap<>();
    deletes.put("deleteById", customer -> customers.deleteById(customer.id));
    deletes.put("delete", customers::delete);
    deletes.put("deleteAll", customer -> customers.deleteAll());
    deletes.put("deleteAll(..)", customer -> customers.deleteAll(List.of(customer)));
    deletes.put("deleteAllById", customer -> customers.deleteAllById(List.of(customer.id)));
    deletes.put("deleteAllInBatch", customer -> customers.deleteAllInBatch());
    deletes.put("deleteAllInBatch(..)", customer -> customers.deleteAllInBatch(List.of(customer)));
    deletes.put("byIdInBatch", customer -> customers.deleteAllByIdInBatch(List.of(customer.id)));
    deletes.put("derived", customer -> assertThat(customers.deleteByName(customer.name)).isOne());
    deletes.put("query", customer -> assertThat(customers.dismiss(customer.name)).isOne());
    deletes.put(
        "reference",
        customer ->
            app.inTransaction(() -> customers.delete(customers.getReferenceById(customer.id))));

    deletes.forEach(
        (way, delete) -> {
          hooks.auditor = () -> null;
          Customer customer = save(way);
          hooks.auditor = () -> "ann";
          delete.accept(customer);
          delete(customer); // a second delete changes nothing

          assertThat(versions(SmartId.of("customer", customer.id)))
              .as(way)
              .extracting(EntityVersion::status, EntityVersion::actor)
              .containsExactly(tuple(LIVE, null), tuple(TRASHED, "ann"));
          assertThat(app.count("customer where id = " + customer.id)).as(way).isOne();
        });
  }

  @Test
  void aModifyingUpdateMakesVersionsAndSkipsTheTrash() {
    Customer live = save("Ann");
    delete(save("Ann"));

    assertThat(customers.rename("Ann", "Anne")).isOne();
    assertThat(customers.diff(live.id, 1, 2)).containsExactly(new Change("name", "Ann", "Anne"));
  }

  @Test
  void aRepositoryUndoesABulkUpdateAndCountsIt() {
    Customer ann = save("Ann");
    hooks.auditor = () -> "renaming-job";
    customers.rename("Ann", "Wrong");
    hooks.auditor = () -> "bob";
    Counter written = app.bean(MeterRegistry.class).counter("smartid.versions", "type", "customer");
    double before = written.count();

    VersionQuery job = VersionQuery.all().byActor("renaming-job");
    UndoReport preview = customers.previewUndo(job);
    UndoReport report = customers.undo(job);

    SmartId id = SmartId.of("customer", ann.id);
    assertThat(report).isEqualTo(preview);
    assertThat(report.changed()).containsExactly(id);
    assertThat(customers.existsByName("Ann")).isTrue();
    assertThat(versions(id).get(2).actor()).isEqualTo("bob");
    assertThat(written.count()).isEqualTo(before + 1);
  }

  @Test
  void aRepositoryRevertsAnAggregate() {
    Invoice invoice = invoices.save(Invoice.withOneItem());
    SmartId item = invoice.items.get(0).id;
    app.inTransaction(() -> invoices.findById(invoice.id).orElseThrow().items.clear());
    assertThat(app.bean(Items.class).existsById(item)).isFalse();

    invoices.revertAll(invoice.id, versions(invoice.id).get(0).at());

    assertThat(app.bean(Items.class).existsById(item)).isTrue();
  }

  @Test
  void everyReadLeavesOutTheTrash() {
    Customer ann = save("Ann");
    save("Bob");
    Customer gone = save("Zoe");
    delete(gone);
    Specification<Customer> named = (root, query, criteria) -> root.get("name").isNotNull();

    assertThat(customers.findById(gone.id)).isEmpty();
    assertThat(customers.existsById(gone.id)).isFalse();
    assertThat(customers.existsByName("Zoe")).isFalse();
    assertThat(customers.count()).isEqualTo(2);
    assertThat(customers.findAll()).hasSize(2);
    assertThat(customers.findAllById(List.of(ann.id, gone.id))).hasSize(1);
    assertThat(customers.findAll(PageRequest.of(0, 1)).getTotalElements()).isEqualTo(2);
    assertThat(customers.findAll(named, PageRequest.of(0, 1)).getTotalElements()).isEqualTo(2);
    assertThat(customers.findAll(Example.of(Customer.named("Zoe")))).isEmpty();
    assertThat(customers.exists(Example.of(Customer.named("Zoe")))).isFalse();
    assertThat(customers.findNamesBy())
        .extracting(Customers.Name::getName)
        .containsExactlyInAnyOrder("Ann", "Bob");
  }

  @Test
  void theFragmentPagesHistoryAndTrash() {
    Long id = save("Ann").id;
    customers.rename("Ann", "Anne");
    customers.deleteById(id);

    Pageable newest = PageRequest.of(0, 2, Sort.by("at").descending());
    Slice<EntityVersion> versions = customers.findVersions(id, newest);
    Slice<TrashEntry<Customer>> trashed = customers.findTrashed(newest);
    Customer restored = customers.restore(id);

    assertThat(versions).extracting(EntityVersion::number).containsExactly(3L, 2L);
    assertThat(versions.hasNext()).isTrue();
    assertThat(trashed.getContent().get(0).entity().id).isEqualTo(id);
    assertThat(restored.name).isEqualTo("Anne");
    Slice<EntityVersion> last = customers.findVersions(id, versions.nextPageable());
    assertThat(last).extracting(EntityVersion::number).containsExactly(2L, 1L);
    assertThat(last.hasNext()).isFalse();
    assertThat(customers.findVersions(id, Pageable.unpaged())).hasSize(4);
    assertThat(customers.findVersion(id, 1).orElseThrow().name).isEqualTo("Ann");
    assertThat(customers.findAsOf(id, last.getContent().get(0).at()).orElseThrow().name)
        .isEqualTo("Anne");
    assertThat(customers.revert(id, 1).name).isEqualTo("Ann");
    assertThatThrownBy(() -> customers.findTrashed(PageRequest.of(0, 1, Sort.by("name"))))
        .isInstanceOf(InvalidDataAccessApiUsageException.class)
        .hasMessageContaining("'at' or 'number'");
  }

  @Test
  void aRepositoryDoesNotShowAnotherTypesHistory() {
    Invoice invoice = invoices.save(Invoice.withOneItem());
    invoices.deleteById(invoice.id);
    SmartId item = invoice.items.get(0).id;

    assertThat(invoices.findVersions(item, Pageable.unpaged())).isEmpty();
    assertThat(invoices.isTrashed(item)).isFalse();
    assertThatThrownBy(() -> invoices.diff(item, 1, 2)).isInstanceOf(UnknownIdException.class);
    assertThatThrownBy(() -> invoices.restore(item)).isInstanceOf(UnknownIdException.class);
  }

  @Test
  void aRefusedRestoreLetsTheTransactionGoOn() {
    Customer first = Customer.named("Ann");
    first.email = "taken@example.com";
    delete(customers.save(first));
    Customer second = Customer.named("Bob");
    second.email = first.email;
    customers.save(second);

    app.inTransaction(
        () -> {
          assertThatThrownBy(() -> customers.restore(first.id))
              .isInstanceOf(RestoreConflictException.class);
          save("Zoe");
        });

    assertThat(customers.existsByName("Zoe")).isTrue();
  }

  @Test
  void theBeansJoinATransactionOrOpenOne() {
    SmartSession smart = app.bean(SmartSession.class);
    SmartId id = smart.idOf(save("Ann"));
    customers.deleteAll();

    assertThatThrownBy(
            () ->
                app.inTransaction(
                    () -> {
                      assertThat(smart.trash().restore(id)).isSameAs(customers.findAll().get(0));
                      throw new IllegalStateException("Roll back.");
                    }))
        .hasMessage("Roll back.");
    assertThat(smart.find(id)).isEmpty();
    assertThat(app.bean(Trash.class).include(() -> customers.existsByName("Ann"))).isTrue();
    app.bean(Trash.class).restore(id);
    assertThat(smart.find(id)).isPresent();
    assertThatThrownBy(() -> smart.reason("Lost"))
        .isInstanceOf(IllegalTransactionStateException.class);
  }

  @Test
  void anAuditorMayLoadCollectionsInTheMiddleOfAFlush() {
    SmartId other = invoices.save(Invoice.withOneItem()).id;
    app.bean(JdbcTemplate.class)
        .update("insert into customer (name, revision) values ('Older than its history', 0)");
    hooks.auditor = () -> invoices.findById(other).orElseThrow().items.size();

    app.inTransaction(() -> customers.findAll().get(0).name = "Ann");

    assertThat(customers.findVersions(customers.findAll().get(0).id, Pageable.unpaged()))
        .extracting(EntityVersion::actor)
        .containsExactly(null, "1");
  }

  @Test
  void anAuditorMayQueryOrFailOrBeAnEntity() {
    Customer ann = save("Ann");
    hooks.auditor = () -> customers.findAll(Example.of(Customer.named("Ann"))).get(0);
    Customer bob = save("Bob");
    hooks.auditor =
        () -> {
          throw new IllegalStateException("No request.");
        };
    delete(bob);

    assertThat(versions(SmartId.of("customer", bob.id)))
        .extracting(EntityVersion::actor)
        .containsExactly(ann.id.toString(), null);
  }

  @Test
  void aListenerBeanCanWrite() {
    hooks.listener = event -> save(event.kind() + " " + event.id());
    Customer ann = save("Ann");
    delete(ann);

    assertThat(customers.findAll())
        .extracting(Customer::getName)
        .containsExactly("TRASHED customer@" + ann.id);
  }

  @Test
  void anUpgradeBeanRewritesOldDocuments() {
    assertThat(customers.findVersion(save("Old spelling").id, 1).orElseThrow().name)
        .isEqualTo("New spelling");
  }

  @Test
  void commitsAreCounted() {
    List<Double> before = counts();
    Customer ann = save("Ann");
    save("Bob");
    customers.deleteAllInBatch();
    customers.restore(ann.id);

    assertThat(counts()).containsExactly(before.get(0) + 5, before.get(1) + 2, before.get(2) + 1);
  }

  @Test
  void aRepeatedCreateIsAnsweredAndCounted() {
    SmartSession smart = app.bean(SmartSession.class);

    assertThat(smart.persistOnce(Receipt.of("R-1")).created()).isTrue();
    assertThat(smart.persistOnce(Receipt.of("R-1")).created()).isFalse();
    assertThat(
            app.bean(MeterRegistry.class)
                .get("smartid.replayed")
                .tag("type", "receipt")
                .counter()
                .count())
        .isEqualTo(1);
  }

  @Test
  void anImportNamesTheAuditor() {
    hooks.auditor = () -> "nightly";
    SmartId id = SmartId.external("invoice", "erp", "1");

    Importer.of(app.bean(EntityManagerFactory.class), Invoice.class)
        .run(Stream.of("Rent"), subject -> id, (subject, invoice) -> invoice.subject = subject);

    assertThat(versions(id)).extracting(EntityVersion::actor).containsExactly("nightly");
  }

  @Test
  void whatIsNotUsedHasNoTable() {
    assertThatThrownBy(() -> app.bean(Tags.class).all())
        .hasMessageContaining("smartid.tags.enabled");
    assertThatThrownBy(() -> app.count("smartid_request"))
        .isInstanceOf(BadSqlGrammarException.class);
  }

  private List<Double> counts() {
    return Stream.of("smartid.versions", "smartid.trashed", "smartid.restored")
        .map(
            name ->
                app.bean(MeterRegistry.class).get(name).tag("type", "customer").counter().count())
        .toList();
  }

  private Customer save(String name) {
    return customers.save(Customer.named(name));
  }

  private void delete(Customer customer) {
    customers.delete(customer);
  }
}
