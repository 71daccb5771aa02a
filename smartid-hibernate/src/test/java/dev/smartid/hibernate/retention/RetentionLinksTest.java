package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.IdempotencyConflictException;
import dev.smartid.ReferencedException;
import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.IdempotencyKey;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Outcome;
import dev.smartid.hibernate.PurgeReport;
import dev.smartid.hibernate.SmartMaintenance;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Retention of links, tags and derived keys. */
class RetentionLinksTest extends RetentionTest {
  private static final String SECRET = "s3cret";

  @Entity(name = "Contact")
  @SmartEntity
  @Retain(trashed = "P1D")
  static class Contact {
    @Id @GeneratedSmartId SmartId id;
  }

  @Entity(name = "Knows")
  @SmartEntity
  static class Knows {
    @Id
    @ComposedId(parent = "contact", target = "contact")
    SmartId id;

    String since = SECRET;
  }

  @Entity(name = "Payment")
  @SmartEntity
  @Retain(versions = 1, trashed = "P1D")
  static class Payment {
    @Id
    @IdempotentId("reference")
    SmartId id;

    String reference = "r1";
    String payer = SECRET;
    String status = "open";
  }

  @Entity(name = "Refund")
  @SmartEntity
  static class Refund {
    @Id @GeneratedSmartId SmartId id;

    @IdempotencyKey("reference")
    String onceKey;

    String reference = SECRET;
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", true, "smartid.retain.tag.trashed", "P1D");
  }

  private SmartId link(SmartId source, SmartId target) {
    return get(em -> smart(em).link(source, target, new Knows()).id);
  }

  private SmartId tag(SmartId entity, String name) {
    return get(em -> smart(em).tags().add(entity, name, Map.of("note", SECRET)).id());
  }

  private <T> Outcome<T> once(T entity) {
    return get(em -> smart(em).persistOnce(entity));
  }

  @Test
  void linksAndTagsArePurgedWithTheirSourceAndHoldTheirTarget() {
    SmartId ann = save(new Contact());
    SmartId bob = save(new Contact());
    SmartId knows = link(ann, bob);
    SmartId tagged = tag(ann, "supplier");
    SmartId untagged = tag(ann, "former");
    tx(em -> smart(em).tags().remove(ann, "former"));
    SmartId tag = tagged.asLink().target();
    remove(tag);
    remove(bob);
    days(2);

    PurgeReport report = rehearsed(SmartMaintenance::purge);
    assertThat(holders(report.held().get(bob))).containsExactly(knows);
    assertThat(holders(report.held().get(tag))).containsExactly(tagged);

    remove(ann);
    days(2);
    assertThat(rehearsed(SmartMaintenance::purge).purged())
        .containsExactlyInAnyOrder(ann, bob, knows, tagged, untagged, tag);
    assertThat(exists(untagged.asLink().target())).isTrue();
    assertThat(dump()).noneMatch(line -> line.contains(ann.key()));
  }

  @Test
  void anEraseTakesTheLinksFromAnEntityAndItsTagDataButNoOneElses() {
    SmartId ann = save(new Contact());
    SmartId bob = save(new Contact());
    SmartId toBob = link(ann, bob);
    SmartId toAnn = link(bob, ann);
    List<SmartId> tagLinks = List.of(tag(ann, "supplier"), tag(ann, "former"), tag(toBob, "close"));
    tx(
        em -> {
          smart(em).tags().remove(ann, "former");
          smart(em).tags().add(bob, "supplier");
        });

    assertThat(holders(refusedErase(maintenance(), ann))).containsExactly(toAnn);
    assertThat(maintenance().erase(toAnn).erased()).containsExactly(toAnn);
    assertThat(rehearsed(maintenance -> maintenance.erase(ann)).erased())
        .hasSize(5)
        .contains(ann, toBob)
        .containsAll(tagLinks);
    assertThat(dump())
        .noneMatch(line -> line.contains(SECRET))
        .filteredOn(line -> line.contains(ann.key()))
        .allMatch(line -> line.startsWith("smartid_erasures"))
        .hasSize(2);
    tx(em -> assertThat(smart(em).tags().taggedWith("supplier")).containsExactly(bob));
  }

  @Test
  void aLinkThatIsBeingMadeHoldsAnEraseOfItsTarget() {
    SmartId ann = save(new Contact());
    SmartId bob = save(new Contact());
    assertThat(
            race(
                2,
                (race, thread) -> {
                  if (thread == 0) {
                    tx(
                        em -> {
                          smart(em).link(ann, bob, new Knows());
                          em.flush();
                          race.meet();
                        });
                  } else {
                    race.meet();
                    causeOf(ReferencedException.class, () -> maintenance().erase(bob));
                  }
                }))
        .isEmpty();
  }

  @Test
  void theDataOfATagCanBeRedacted() {
    SmartId ann = save(new Contact());
    SmartId link = tag(ann, "supplier");
    maintenance().redact(link, "data");
    assertThatThrownBy(() -> maintenance().redact(link, "entityKey"))
        .hasMessageContaining("part of the id");
    assertThat(dump()).noneMatch(line -> line.contains(SECRET));
    tx(em -> assertThat(smart(em).tags().of(ann).get(0).data()).isEmpty());
  }

  @Test
  void aRetryFindsASettledPaymentThatIsPrunedToItsLastVersion() {
    SmartId id = once(new Payment()).entity().id;
    edit(Payment.class, id, payment -> payment.status = "settled");
    assertThat(pruning(maintenance()::prune).removed()).isEqualTo(1);

    Outcome<Payment> retry = once(new Payment());
    assertThat(tuple(retry.created(), retry.entity().status)).isEqualTo(tuple(false, "settled"));
    Payment other = new Payment();
    other.payer = "another";
    causeOf(IdempotencyConflictException.class, () -> once(other));
  }

  @Test
  void aPurgeOrEraseFreesADerivedKey() {
    remove(once(new Payment()).entity().id);
    days(2);
    assertThat(maintenance().purge().purged()).hasSize(1);
    maintenance().erase(once(new Refund()).entity().id);
    assertThat(unit.count("smartid_once")).isZero();
    assertThat(List.of(once(new Payment()), once(new Refund()))).allMatch(Outcome::created);
  }

  @Test
  void aRedactionDropsTheDigestsAndKeepsTheKeyUnlessItIsNamed() {
    SmartId payment = once(new Payment()).entity().id;
    SmartId refund = once(new Refund()).entity().id;
    assertThat(unit.count("smartid_once where first_call like '%payer%'")).isEqualTo(1);
    maintenance().redact(payment, "payer", "reference");
    maintenance().redact(refund, "reference");
    assertThat(dump())
        .noneMatch(
            line ->
                line.contains(SECRET)
                    || (line.startsWith("smartid_once") && line.contains("payer")));
    assertThat(List.of(once(new Payment()), once(new Refund()))).noneMatch(Outcome::created);
    edit(Payment.class, payment, own -> own.status = "settled");

    maintenance().redact(refund, "onceKey");
    assertThat(unit.count("smartid_once")).isEqualTo(1);
    assertThat(once(new Refund()).created()).isTrue();
  }
}
