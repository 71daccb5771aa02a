package dev.smartid.hibernate.questions;

import static dev.smartid.hibernate.questions.Shop.client;
import static dev.smartid.hibernate.questions.Shop.parcel;
import static dev.smartid.hibernate.questions.Shop.shift;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.InvalidInputException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.EntityVersion.Action;
import dev.smartid.hibernate.FieldChange;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.VersionDetails;
import dev.smartid.hibernate.questions.Shop.Address;
import dev.smartid.hibernate.questions.Shop.Client;
import dev.smartid.hibernate.questions.Shop.Draft;
import dev.smartid.hibernate.questions.Shop.Firm;
import dev.smartid.hibernate.questions.Shop.Parcel;
import dev.smartid.hibernate.questions.Shop.Shift;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Test;

/** The timeline of a field, blame, and versions with their entities and diffs. */
class FieldHistoryTest extends ShopTest {
  private static final SmartId ANN = SmartId.of("client", 1);

  private void editAs(String actor, Consumer<Client> change) {
    tx(
        em -> {
          smart(em).actor(actor);
          change.accept(find(em, Client.class, ANN));
        });
  }

  private List<Tuple> timeline(SmartId id, String path) {
    return list(history -> history.changes(id, path)).stream()
        .map(change -> tuple(change.version().number(), change.before(), change.after()))
        .toList();
  }

  private static Map<String, Long> numbers(Map<String, EntityVersion> blame) {
    Map<String, Long> numbers = new LinkedHashMap<>();
    blame.forEach((path, version) -> numbers.put(path, version.number()));
    return numbers;
  }

  @Test
  void eachFieldHasItsTimelineAndItsLastAuthor() {
    save(client(1, "Ann"));
    editAs("bob", client -> client.phone = "1");
    editAs("carol", client -> client.address = Address.of("Oslo", "Quay 7"));
    editAs("dan", client -> client.labels.add("vip"));
    editAs("eve", client -> client.address.city = "Bergen");
    remove(ANN);
    restore(ANN);
    editAs("bob", client -> client.phone = null);

    assertThat(timeline(ANN, "name")).containsExactly(tuple(1L, null, "Ann"));
    assertThat(timeline(ANN, " Phone")).containsExactly(tuple(2L, null, "1"), tuple(8L, "1", null));
    assertThat(timeline(ANN, "address.city"))
        .containsExactly(tuple(3L, null, "Oslo"), tuple(5L, "Oslo", "Bergen"));
    assertThat(timeline(ANN, "address"))
        .last()
        .isEqualTo(
            tuple(
                5L,
                Map.of("city", "Oslo", "street", "Quay 7"),
                Map.of("city", "Bergen", "street", "Quay 7")));
    assertThat(timeline(ANN, "labels")).containsExactly(tuple(4L, List.of(), List.of("vip")));
    assertThat(timeline(ANN, "vat")).isEmpty();
    assertThat(timeline(ANN, "revision")).hasSizeGreaterThan(4);
    Map<String, EntityVersion> blame = ask(history -> history.blame(ANN));
    assertThat(numbers(blame))
        .containsExactly(
            Map.entry("address.city", 5L),
            Map.entry("address.street", 3L),
            Map.entry("labels", 4L),
            Map.entry("name", 1L),
            Map.entry("phone", 8L));
    assertThat(blame.get("address.city")).isEqualTo(versions(ANN).get(4));
  }

  @Test
  void aChangeFromOutsideIsNobodys() {
    save(client(1, "Ann"));
    unit.sql("update Client set phone = 'outside'");
    tx(
        em -> {
          smart(em).actor("bob");
          find(em, Client.class, ANN).name = "Anne";

          Map<String, EntityVersion> blame = smart(em).history().blame(ANN);
          assertThat(blame.get("phone"))
              .extracting(EntityVersion::action, EntityVersion::actor)
              .containsExactly(Action.FOUND, null);
          assertThat(blame.get("name").actor()).isEqualTo("bob");
        });
    assertThat(timeline(ANN, "phone")).containsExactly(tuple(2L, null, "outside"));
    assertThat(list(history -> history.transactions(ALL.changed("phone"), EVERY))).isEmpty();
  }

  @Test
  void anIdWithoutAHistory() {
    SmartId draft = save(new Draft());

    for (SmartId id : List.of(ANN, SmartId.of("unknown", 1))) {
      assertThat(timeline(id, "name")).isEmpty();
      assertThat(numbers(ask(history -> history.blame(id)))).isEmpty();
      assertThat(list(history -> history.details(Object.class, id, EVERY))).isEmpty();
    }
    assertThat(causeOf(InvalidInputException.class, () -> timeline(ANN, "fone")))
        .hasMessageContaining("name, phone");
    assertThat(
            causeOf(HistoryUnavailableException.class, () -> ask(history -> history.blame(draft))))
        .hasMessageContaining("Keep.TRASH");
  }

  @Test
  void aPrunedHistoryIsRightOrRefused() {
    save(client(1, "Ann"));
    List.of("1", "2", "3").forEach(phone -> editAs("bob", client -> client.phone = phone));
    pruning(() -> maintenance().prune());

    assertThat(causeOf(HistoryUnavailableException.class, () -> timeline(ANN, "phone")))
        .hasMessageContaining("changes(id, path, 3)");
    assertThat(causeOf(HistoryUnavailableException.class, () -> ask(history -> history.blame(ANN))))
        .hasMessageContainingAll("name", "blame(id, 3)")
        .hasMessageNotContaining("phone");
    causeOf(
        HistoryUnavailableException.class, () -> list(history -> history.changes(ANN, "phone", 2)));
    assertThat(list(history -> history.changes(ANN, "phone", 3)))
        .extracting(FieldChange::before, FieldChange::after)
        .containsExactly(tuple("2", "3"));
    assertThat(numbers(ask(history -> history.blame(ANN, 3)))).isEqualTo(Map.of("phone", 4L));
    List<VersionDetails<Client>> details =
        list(history -> history.details(Client.class, ANN, EVERY));
    assertThat(details).extracting(VersionDetails::changesKnown).containsExactly(false, true);
    assertThatThrownBy(details.get(0)::changes).isInstanceOf(HistoryUnavailableException.class);
  }

  @Test
  void blameNeedsNoPrunedVersionIfEachFieldHasChangedSince() {
    SmartId id = save(parcel(1));
    List.of("a", "b", "c").forEach(name -> edit(Parcel.class, id, parcel -> parcel.name = name));
    pruning(() -> maintenance().prune());

    assertThat(numbers(ask(history -> history.blame(id)))).isEqualTo(Map.of("name", 4L));
  }

  @Test
  void anEntityThatTakesAKeyIsTheAuthorOfAllItsFields() {
    Shift first = shift("a", "early");
    first.note = "old";
    SmartId id = save(first);
    remove(id);
    save(shift("a", "early"));

    assertThat(numbers(ask(history -> history.blame(id))))
        .isEqualTo(Map.of("name", 3L, "note", 3L));
    assertThat(timeline(id, "note"))
        .containsExactly(tuple(1L, null, "old"), tuple(3L, "old", null));

    pruning(() -> maintenance().prune());
    assertThat(timeline(id, "note")).containsExactly(tuple(3L, "old", null));
    edit(Shift.class, id, shift -> shift.note = "new");
    pruning(() -> maintenance().prune());
    remove(id);
    assertThat(timeline(id, "name")).containsExactly(tuple(3L, null, "early"));
  }

  @Test
  void aLongHistoryTakesAFewStatements() {
    Client ann = client(1, "Ann");
    ann.story = "Once upon a time. ".repeat(200);
    save(ann);
    editAs("bob", client -> client.phone = "0");
    // Copies of the last version make the history long.
    for (int shift = 1; shift < 1_000; shift *= 2) {
      unit.sql(
          "insert into smartid_history (entity_id, tenant, version_number, entity_type, changed_at, change_number, action, state)"
              + " select entity_id, tenant, version_number + %d, entity_type, changed_at, version_number + %<d, action, state from smartid_history where version_number > 1"
                  .formatted(shift));
    }
    editAs("carol", client -> client.phone = "1");

    assertThat(
            unit.log()
                .during(
                    () ->
                        assertThat(timeline(ANN, "phone"))
                            .containsExactly(tuple(2L, null, "0"), tuple(1_026L, "0", "1"))))
        .hasSizeLessThan(12);
    assertThat(
            unit.log()
                .during(
                    () ->
                        assertThat(numbers(ask(history -> history.blame(ANN))))
                            .isEqualTo(Map.of("name", 1L, "story", 1L, "phone", 1_026L))))
        .hasSizeLessThan(12);
    assertThat(ask(history -> history.blame(ANN)).get("phone").json()).contains(ann.story);
  }

  @Test
  void detailsAreWhatAtAndDiffGive() {
    save(client(1, "Ann"), parcel(1));
    editAs("bob", client -> client.story = "Once upon a time. ".repeat(200));
    editAs("carol", client -> client.labels.add("vip"));
    editAs("bob", client -> client.phone = "1");
    remove(ANN);

    tx(
        em -> {
          History history = smart(em).history();
          List<VersionDetails<Client>> all = history.details(Client.class, ALL, EVERY);
          assertThat(all).extracting(VersionDetails::version).isEqualTo(history.versions(ANN));
          List<VersionDetails<Client>> some =
              history.details(Client.class, ALL.byActor("bob"), Paging.newest(5));
          List<VersionDetails<Client>> page =
              history.details(Client.class, ANN, new Paging(true, 1, 2));
          assertThat(some)
              .extracting(details -> details.version().number())
              .containsExactly(4L, 2L);
          assertThat(page)
              .extracting(details -> details.version().number())
              .containsExactly(4L, 3L);
          for (VersionDetails<Client> details :
              Stream.of(all, some, page).flatMap(List::stream).toList()) {
            long number = details.version().number();
            assertThat(details.changes()).isEqualTo(history.diff(ANN, number - 1, number));
            assertThat(details.entity())
                .usingRecursiveComparison()
                .comparingOnlyFields("id", "name", "phone", "story")
                .isEqualTo(history.at(Client.class, ANN, number).orElseThrow());
          }
          assertThat(history.details(Object.class, ALL, EVERY)).hasSize(6);
          assertThat(history.details(Firm.class, ANN, EVERY)).isEmpty();
        });
  }

  @Test
  void detailsTakeNoStatementForEachVersion() {
    tx(em -> LongStream.range(0, 100).forEach(key -> em.persist(parcel(key))));
    tx(em -> em.createQuery("update Parcel set name = 'x'").executeUpdate());

    assertThat(
            unit.log()
                .during(
                    () ->
                        assertThat(
                                list(
                                    history ->
                                        history.details(Parcel.class, ALL, Paging.newest(100))))
                            .hasSize(100)
                            .allMatch(
                                details ->
                                    details.changes().equals(List.of(new Change("name", null, "x")))
                                        && details.entity().name.equals("x"))))
        .hasSizeLessThan(5);
  }
}
