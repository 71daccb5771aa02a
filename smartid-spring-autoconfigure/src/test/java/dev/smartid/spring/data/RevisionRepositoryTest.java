package dev.smartid.spring.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.springframework.data.history.RevisionMetadata.RevisionType.DELETE;
import static org.springframework.data.history.RevisionMetadata.RevisionType.INSERT;
import static org.springframework.data.history.RevisionMetadata.RevisionType.UPDATE;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.spring.apps.shop.Customer;
import dev.smartid.spring.apps.shop.Customers;
import dev.smartid.spring.apps.shop.Shop;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.AppTest;
import dev.smartid.testing.Scratch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Sort;
import org.springframework.data.history.Revision;
import org.springframework.data.history.RevisionMetadata;
import org.springframework.data.history.RevisionSort;

/** Code that was written for Spring Data Envers. */
class RevisionRepositoryTest extends AppTest {
  private Customers customers;
  private Long id;

  @Override
  protected App start(Scratch empty) {
    return new App(empty, Shop.class, App.NO_WEB);
  }

  @BeforeEach
  void fourVersions() {
    customers = app.bean(Customers.class);
    id = customers.save(Customer.named("Ann")).id;
    app.inTransaction(() -> customers.findById(id).orElseThrow().name = "Anne");
    customers.deleteById(id);
    customers.restore(id);
  }

  @Test
  void eachVersionIsARevision() {
    assertThat(customers.findRevisions(id))
        .extracting(
            Revision::getRequiredRevisionNumber,
            RevisionRepositoryTest::typeOf,
            revision -> revision.getEntity().name)
        .containsExactly(
            tuple(1, INSERT, "Ann"),
            tuple(2, UPDATE, "Anne"),
            tuple(3, DELETE, "Anne"),
            tuple(4, INSERT, "Anne"));

    EntityVersion second = versions(SmartId.of("customer", id)).get(1);
    Revision<Integer, Customer> revision = customers.findRevision(id, 2).orElseThrow();
    EntityVersion version = revision.getMetadata().getDelegate();
    assertThat(version).isEqualTo(second);
    assertThat(revision.getRequiredRevisionInstant()).isEqualTo(second.at());
    assertThat(customers.findLastChangeRevision(id).map(RevisionRepositoryTest::typeOf))
        .contains(INSERT);
  }

  @Test
  void pagesHaveATotalAndEitherOrder() {
    Page<Revision<Integer, Customer>> newest =
        customers.findRevisions(id, PageRequest.of(0, 3, RevisionSort.desc()));

    assertThat(newest.getTotalElements()).isEqualTo(4);
    assertThat(newest)
        .extracting(RevisionRepositoryTest::typeOf)
        .containsExactly(INSERT, DELETE, UPDATE);
    assertThat(customers.findRevisions(id, PageRequest.of(1, 3, RevisionSort.asc())))
        .extracting(Revision::getRequiredRevisionNumber, RevisionRepositoryTest::typeOf)
        .containsExactly(tuple(4, INSERT));
    assertThat(customers.findRevisions(id, PageRequest.of(2, 2))).isEmpty();
    assertThat(customers.findRevisions(id, Pageable.unpaged())).hasSize(4);
    assertThatThrownBy(() -> customers.findRevisions(id, PageRequest.of(0, 3, Sort.by("name"))))
        .isInstanceOf(InvalidDataAccessApiUsageException.class);
  }

  @Test
  void whatNeverWasIsEmpty() {
    assertThat(customers.findRevisions(-1L)).isEmpty();
    assertThat(customers.findRevisions(-1L, PageRequest.of(0, 3)).getTotalElements()).isZero();
    assertThat(customers.findLastChangeRevision(-1L)).isEmpty();
    assertThat(customers.findRevision(id, 5)).isEmpty();
    assertThat(customers.findRevision(id, 0)).isEmpty();
  }

  private static RevisionMetadata.RevisionType typeOf(Revision<?, ?> revision) {
    return revision.getMetadata().getRevisionType();
  }
}
