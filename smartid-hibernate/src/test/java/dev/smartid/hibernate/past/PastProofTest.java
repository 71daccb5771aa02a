package dev.smartid.hibernate.past;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.past.Bookshop.Country;
import dev.smartid.hibernate.past.Bookshop.Keyed;
import dev.smartid.hibernate.past.Bookshop.Parcel;
import dev.smartid.hibernate.past.Bookshop.Product;
import dev.smartid.hibernate.past.Bookshop.Purchase;
import dev.smartid.hibernate.past.Bookshop.Rating;
import dev.smartid.hibernate.past.Bookshop.Reader;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.EntityGraph;
import jakarta.persistence.EntityManager;
import jakarta.persistence.criteria.CriteriaBuilder;
import jakarta.persistence.criteria.CriteriaQuery;
import jakarta.persistence.criteria.Root;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Records what queries and loads give after each of some random transactions, and then asks each
 * again as of its time. {@code -Dsmartid.test.seeds} and {@code -Dsmartid.test.transactions} make
 * it longer.
 */
class PastProofTest extends DatabaseTest {

  /** After each transaction it asks one of so many parts of the questions. */
  private static final int PARTS = 8;

  private static final List<String> QUERIES =
      List.of(
          "select id, name, active, weight, card, born, seen, joined, tier, wanted, address.city, spent from Reader order by id",
          "select r.tier, count(p), sum(p.total), max(r.born) from Purchase p join p.reader r group by r.tier order by r.tier",
          "select id from Reader where active and seen > offset datetime 2026-03-08 06:10:00 +00:00 or joined = datetime 2020-05-01 13:00:00 order by id",
          "select name from Reader where name like '%a%' or wanted = GOLD order by name, id limit 3 offset 1",
          "select p.id, sum(i.quantity * i.product.price) from Purchase p join p.items i group by p.id having count(i) > 0 order by p.id",
          "select r.id, f.name, c.name from Reader r left join r.friend f left join r.country c order by r.id",
          "select r.id, index(n), n from Reader r join r.phones n order by r.id, index(n)",
          "select r.id, key(s), value(s) from Reader r join r.settings s order by r.id, key(s)",
          "select r.id, w.id from Reader r join r.wishes w order by r.id, w.id",
          "select p.id, index(c), c.id, c.carrier from Purchase p left join p.parcels c order by p.id, c.id",
          "select id, size(items), size(parcels) from Purchase order by id",
          "select p.id, type(p), p.price, length(treat(p as Book).blurb) from Product p order by p.id",
          "select code, worth, treat(c as GiftCard).giver from Coupon c order by code",
          "select code from GiftCard where code = 'a-1'",
          "select id from Product p where not exists (from Item i where i.product = p) order by id",
          "select id from Reader r where tagged_any(r, 'vip', 'new') order by id",
          "select id, stars from Rating order by id",
          "select x.reader, x.n from (select reader.id as reader, count(*) as n from Purchase group by reader.id) x order by x.reader",
          "select u.n from (select id as n from Reader union select id as n from Product) u order by u.n",
          "select id, carrier from Parcel order by id",
          "select p.id, p.price, count(i) from Product p left join Item i on i.product = p group by p.id order by p.id",
          "with chain as (select r.id as origin, r.friend.id as reached, 1 as steps from Reader r union all select c.origin, f.friend.id, c.steps + 1 from chain c join Reader f on f.id = c.reached where c.steps < 3) select origin, steps, reached from chain order by origin, steps",
          "select id, rank() over (order by total desc, id), (select max(i.quantity) from p.items i) from Purchase p order by id");

  @Override
  protected List<Class<?>> entities() {
    return entitiesIn(Bookshop.class);
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", true);
  }

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Integer.getInteger("smartid.test.seeds", 1));
  }

  private record Moment(
      Instant time, long lastKey, Map<String, Object> answers, Map<SmartId, String> entities) {}

  @ParameterizedTest
  @MethodSource("seeds")
  void thePastGivesWhatWasRecorded(long seed) {
    int transactions =
        Integer.getInteger("smartid.test.transactions", database == Database.H2 ? 200 : 80);
    Country country = new Country();
    country.id = 1L;
    country.name = "Norway";
    tx(em -> em.persist(country));
    BookshopWork work = new BookshopWork(seed);
    List<Moment> moments = new ArrayList<>();
    for (int i = 0; i < transactions; i++) {
      tx(work::change);
      int part = i;
      moments.add(
          new Moment(
              clock.instant(),
              work.lastKey(),
              get(em -> answers(em, part)),
              get(em -> entities(em, part))));
    }

    assertThat(moments.get(transactions - 1).entities).isNotEmpty();
    for (int i = 0; i < transactions; i++) {
      Moment then = moments.get(i);
      int part = i;
      tx(
          em -> {
            History history = smart(em).history();
            try (EntityManager past = history.open(then.time)) {
              then.entities.forEach(
                  (id, expected) -> {
                    assertThat(describe(smart(past).find(id).orElseThrow()))
                        .as("%s loaded after transaction %d", id, part)
                        .isEqualTo(expected);
                    assertThat(describe(history.asOf(Object.class, id, then.time).orElseThrow()))
                        .as("the historical %s after transaction %d", id, part)
                        .isEqualTo(expected);
                  });
              past.clear();
              past.unwrap(Session.class).setFetchBatchSize(part % 3 == 1 ? 4 : -1);
              past.unwrap(Session.class).setSubselectFetchingEnabled(part % 3 == 2);
              assertThat(answers(past, part))
                  .as("after transaction %d", part)
                  .containsExactlyInAnyOrderEntriesOf(then.answers);
              assertThat(past.find(Purchase.class, then.lastKey + 1)).isNull();
            }
          });
    }
  }

  @Test
  void aMemberThatIsDeletedBehindItsOwnersBackWasStillInTheCollection() {
    Purchase purchase = new Purchase();
    purchase.id = 1L;
    Parcel parcel = new Parcel();
    parcel.id = 2L;
    purchase.parcels.add(parcel);
    save(parcel, purchase);
    Instant then = clock.instant();
    tx(em -> em.remove(em.find(Parcel.class, 2L)));

    try (EntityManager past = get(em -> smart(em).history().open(then))) {
      assertThat(keysOf(past.find(Purchase.class, 1L).parcels)).containsExactly(2L);
    }
  }

  private static Map<String, Object> answers(EntityManager em, int part) {
    Map<String, Object> answers = new TreeMap<>();
    for (int i = part % PARTS; i < QUERIES.size(); i += PARTS) {
      answers.put(
          QUERIES.get(i),
          Arrays.deepToString(
              em.createQuery(QUERIES.get(i), Object[].class).getResultList().toArray()));
    }
    switch (part % PARTS) {
      case 4 -> answers.put("criteria", largePurchases(em));
      case 5 -> answers.put("graph", purchasesWithItems(em));
      case 6 -> answers.put("links and tags", linksAndTags(em));
      default -> {}
    }
    return answers;
  }

  private static List<String> largePurchases(EntityManager em) {
    CriteriaBuilder builder = em.getCriteriaBuilder();
    CriteriaQuery<Purchase> query = builder.createQuery(Purchase.class);
    Root<Purchase> purchase = query.from(Purchase.class);
    query
        .where(builder.gt(purchase.get("total"), 10))
        .orderBy(builder.desc(purchase.get("total")), builder.asc(purchase.get("id")));
    return em.createQuery(query)
        .setFirstResult(1)
        .setMaxResults(2)
        .getResultStream()
        .map(PastProofTest::describe)
        .toList();
  }

  private static List<String> purchasesWithItems(EntityManager em) {
    EntityGraph<Purchase> graph = em.createEntityGraph(Purchase.class);
    graph.addAttributeNodes("items");
    return em
        .createQuery("select id from Purchase order by id limit 2", Long.class)
        .getResultList()
        .stream()
        .map(id -> em.find(Purchase.class, id, Map.of("jakarta.persistence.loadgraph", graph)))
        .map(PastProofTest::describe)
        .toList();
  }

  private static List<String> linksAndTags(EntityManager em) {
    SmartSession smart = SmartSession.of(em);
    List<String> lines = new ArrayList<>(List.of(smart.tags().taggedWith("vip").toString()));
    for (Reader reader :
        em.createQuery("from Reader order by id limit 3", Reader.class).getResultList()) {
      smart
          .linksFrom(reader, Rating.class)
          .forEach(rating -> lines.add(rating.id + " " + rating.stars));
      smart.tags().of(smart.idOf(reader)).forEach(link -> lines.add(link.id().toString()));
    }
    return lines;
  }

  /** One entity of a class that depends on the part, with what it leads to. */
  private static Map<SmartId, String> entities(EntityManager em, int part) {
    String type = List.of("Reader", "Purchase", "Product").get(part % 3);
    List<Object> all =
        em.createQuery("from " + type + " order by id", Object.class).getResultList();
    if (all.isEmpty()) {
      return Map.of();
    }
    Object one = all.get(part / 3 % all.size());
    return Map.of(SmartSession.of(em).idOf(one), describe(one));
  }

  private static String describe(Object proxy) {
    Object entity = Hibernate.unproxy(proxy);
    List<Object> parts = new ArrayList<>(List.of(((Keyed) entity).id));
    if (entity instanceof Reader reader) {
      Collections.addAll(
          parts,
          reader.greeting,
          reader.weight,
          reader.seen,
          reader.tier,
          reader.spent.stripTrailingZeros(),
          reader.address != null && reader.address.resident == reader,
          reader.friend == null ? null : ((Reader) Hibernate.unproxy(reader.friend)).name,
          List.copyOf(reader.phones),
          new TreeMap<>(reader.settings),
          keysOf(reader.purchases),
          keysOf(reader.wishes));
    } else if (entity instanceof Purchase purchase) {
      Collections.addAll(parts, purchase.note, purchase.total, keysOf(purchase.parcels));
      parts.add(
          purchase.reader == null ? null : ((Reader) Hibernate.unproxy(purchase.reader)).name);
      purchase.items.forEach(
          item ->
              Collections.addAll(
                  parts, item.id, item.quantity, item.product == null ? null : item.product.price));
    } else if (entity instanceof Product product) {
      Collections.addAll(parts, product.getClass().getSimpleName(), product.price);
      product.reviews.forEach(review -> Collections.addAll(parts, review.remark, review.percent));
    }
    return parts.toString();
  }

  private static List<Long> keysOf(List<? extends Keyed> entities) {
    return entities.stream().map(Keyed::getId).toList();
  }
}
