package dev.smartid.spring.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.spring.apps.stockroom.Stockroom;
import dev.smartid.spring.apps.stockroom.Stockroom.Clerk;
import dev.smartid.spring.apps.stockroom.Stockroom.Part;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.AppTest;
import dev.smartid.testing.Scratch;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Native SQL in and beside Spring's transactions, with the capture on. */
class JdbcTemplateCaptureTest extends AppTest {
  long key;
  SmartId id;
  Clerk clerk;

  @Override
  protected App start(Scratch empty) {
    return new App(
        empty,
        Stockroom.class,
        App.NO_WEB,
        "smartid.capture.enabled=true",
        "spring.profiles.active=" + profile());
  }

  String profile() {
    return "jpa";
  }

  @BeforeEach
  void aNewPart() {
    Part part = new Part();
    part.id = ++key;
    id = SmartId.of("part", key);
    clerk = app.bean(Clerk.class);
    clerk.work((em, jdbc) -> em.persist(part));
  }

  @Test
  void sqlAndJpaInOneTransactionMakeOneVersion() {
    clerk.work(
        (em, jdbc) -> {
          jdbc.update(setAmount(1));
          app.bean(SmartSession.class).actor("ann");
          em.find(Part.class, key).price = 5;
          em.flush();
          jdbc.update(setAmount(2));
        });

    assertThat(history()).containsExactly("null 0 0", "ann 2 5");
  }

  @Test
  void aTransactionOfSqlAloneIsTheApplications() {
    clerk.work(
        (em, jdbc) -> {
          jdbc.update(setAmount(1));
          jdbc.update(setAmount(2));
        });
    clerk.work(
        (em, jdbc) -> {
          em.createNativeQuery(setAmount(3)).executeUpdate();
          em.createNativeQuery(setAmount(4)).executeUpdate();
        });

    assertThat(app.count("smartid_capture")).isZero();
    assertThat(history()).containsExactly("null 0 0", "null 2 0", "null 4 0");
  }

  @Test
  void sqlAloneGetsTheActorOfTheApplication() {
    SecurityContextHolder.getContext()
        .setAuthentication(new TestingAuthenticationToken("ann", "", "ROLE_CLERK"));
    try {
      clerk.work(
          (em, jdbc) -> {
            jdbc.update(setAmount(1));
            jdbc.update(setAmount(2));
          });
    } finally {
      SecurityContextHolder.clearContext();
    }

    assertThat(history()).containsExactly("null 0 0", "ann 2 0");
  }

  @Test
  void sqlBeforeTheEntityManagersOnlyWriteIsInItsChange() {
    Part other = new Part();
    other.id = -key - 1000;
    clerk.work(
        (em, jdbc) -> {
          jdbc.update(setAmount(1));
          em.persist(other);
        });

    assertThat(app.count("smartid_capture")).isZero();
    assertThat(versions(id).get(1).change())
        .isEqualTo(versions(SmartId.of("part", other.id)).get(0).change());
  }

  @Test
  void sqlBeforeAndInATransactionOnOneConnectionStaysApart() {
    app.bean(JdbcTemplate.class).update(setAmount(1));
    clerk.work(
        (em, jdbc) -> {
          jdbc.update(setAmount(2));
          app.bean(SmartSession.class).actor("ann");
        });

    assertThat(history()).hasSize(3).endsWith("ann 2 0");
    assertThat(versions(id).get(1).actor()).isNotEqualTo("ann").isNotNull();
  }

  @Test
  void sqlBesideATransactionIsNotTakenForTheNextOnes() {
    app.bean(JdbcTemplate.class).update(setAmount(1));
    clerk.work(
        (em, jdbc) -> {
          app.bean(SmartSession.class).actor("ann");
          em.find(Part.class, key).price = 5;
        });

    assertThat(history()).hasSize(3).endsWith("ann 1 5");
    assertThat(versions(id).get(1).actor()).isNotEqualTo("ann").isNotNull();
  }

  @Test
  void aRollbackLeavesNothingButWhatAnInnerTransactionHasCommitted() {
    TransactionTemplate inner = new TransactionTemplate(app.bean(PlatformTransactionManager.class));
    inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

    assertThatThrownBy(
            () ->
                clerk.work(
                    (em, jdbc) -> {
                      jdbc.update("insert into part (id, amount, price) values (-1, 0, 0)");
                      inner.executeWithoutResult(
                          status -> {
                            app.bean(SmartSession.class).actor("bob");
                            jdbc.update(setAmount(1));
                          });
                      assertThat(versions(SmartId.of("part", -1))).hasSize(1);
                      throw new IllegalStateException("no");
                    }))
        .hasMessage("no");

    assertThat(versions(SmartId.of("part", -1))).isEmpty();
    assertThat(history()).containsExactly("null 0 0", "bob 1 0");
  }

  @Test
  void aReadOnlyTransactionReadsWhatWasQueuedBeforeIt() {
    app.bean(JdbcTemplate.class).update(setAmount(1));

    clerk.look(
        (em, jdbc) -> {
          assertThat(em.find(Part.class, key).amount).isEqualTo(1);
          assertThat(versions(id)).hasSize(2);
        });
  }

  String setAmount(int amount) {
    return "update part set amount = " + amount + " where id = " + key;
  }

  /** The actor, amount and price of each version. */
  List<String> history() {
    return versions(id).stream().map(JdbcTemplateCaptureTest::describe).toList();
  }

  private static String describe(EntityVersion version) {
    return version.actor() + version.json().replaceAll("\\D+", " ").stripTrailing();
  }
}
