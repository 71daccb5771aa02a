package dev.smartid.hibernate.questions;

import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.DatabaseTest;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** What the tests on {@link Shop} have in common. A prune keeps two versions of some types. */
abstract class ShopTest extends DatabaseTest {
  static final VersionQuery ALL = VersionQuery.all();
  static final Paging EVERY = Paging.oldest(Integer.MAX_VALUE);

  @Override
  protected List<Class<?>> entities() {
    return Stream.concat(
            entitiesIn(Shop.class).stream(), Stream.of(Shop.Remedy.class, Shop.Refund.class))
        .toList();
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "smartid.tags.enabled", true,
        "smartid.retain.client.versions", "2",
        "smartid.retain.shift.versions", "2",
        "smartid.retain.parcel.versions", "2",
        "smartid.retain.parcel.trashed", "P1D");
  }

  <T> T ask(Function<History, T> question) {
    return get(em -> question.apply(smart(em).history()));
  }

  <T> List<T> list(Function<History, List<T>> question) {
    return ask(question);
  }

  /** The versions that a query selects, each as its id, a blank and its number. */
  List<String> found(VersionQuery query) {
    return names(list(history -> history.find(query, EVERY)));
  }

  static List<String> names(List<EntityVersion> versions) {
    return versions.stream().map(version -> version.id() + " " + version.number()).toList();
  }

  SmartMaintenance maintenance() {
    return SmartMaintenance.of(unit.factory());
  }

  /** Makes the stored versions up to a number look as an earlier model would have written them. */
  void rewrite(long upTo, String text, String earlier) {
    unit.sql(
        "update smartid_history set state = replace(state, '%s', '%s') where version_number <= %d"
            .formatted(text, earlier, upTo));
  }
}
