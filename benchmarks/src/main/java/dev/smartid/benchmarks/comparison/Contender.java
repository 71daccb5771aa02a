package dev.smartid.benchmarks.comparison;

import static java.util.Objects.requireNonNull;

import jakarta.persistence.Entity;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.SessionFactory;

/** The work, on Hibernate alone. Subclasses add what their way of keeping history needs. */
class Contender implements AutoCloseable {
  static final int PAGE = 50;

  final Entrant entrant;
  final Scratch scratch;
  final SessionFactory factory;
  final String table;
  private final AtomicLong nextNumber = new AtomicLong();
  private final LongAdder changes = new LongAdder();

  /** What a transaction does to its entities. Updates and deletes load them first. */
  enum Write {
    INSERT,
    UPDATE,
    DELETE
  }

  Contender(Entrant entrant, Scratch scratch) {
    this.entrant = entrant;
    this.scratch = scratch;
    this.table = entrant.entity.getAnnotation(Entity.class).name();
    // The bystander's unit has SmartId's tables too.
    boolean shares = entrant == Entrant.BYSTANDER || entrant == Entrant.SMARTID;
    this.factory =
        entrant.start(scratch, List.of(entrant.entity), shares ? "update" : "create-only");
  }

  /** The first of some numbers that no entity has yet. */
  final long reserve(int count) {
    return nextNumber.getAndAdd(count);
  }

  /** One transaction, on the entities with consecutive numbers. */
  final void write(Write write, long first, int count) {
    List<Object> keys = LongStream.range(first, first + count).mapToObj(this::key).toList();
    factory.inTransaction(
        session -> {
          List<? extends Item> items =
              write == Write.INSERT ? create(first, keys) : load(session, keys);
          for (Item item : items) {
            switch (write) {
              case INSERT -> session.persist(item);
              case UPDATE -> item.edit();
              case DELETE -> session.remove(item);
            }
          }
          record(session, write, items);
        });
    changes.add(count);
  }

  final void find(long number) {
    factory.inTransaction(session -> requireNonNull(session.find(entrant.entity, key(number))));
  }

  /** The page of live entities that follows an id. */
  final void page(long after) {
    factory.inTransaction(
        session ->
            expect(
                "a page",
                PAGE,
                session
                    .createSelectionQuery(
                        "from " + table + " where id > :id order by id", Item.class)
                    .setParameter("id", key(after))
                    .setMaxResults(PAGE)
                    .getResultList()
                    .size()));
  }

  /** Fails unless the history has a version of each change, and returns their number. */
  final long checkHistory() {
    if (keepsHistory()) {
      expect(
          "its history",
          changes.sum(),
          scratch.number("select count(*) from " + historyTables().get(0)));
    }
    return changes.sum();
  }

  /** Notes changes that were not made by {@link #write}. */
  final void changed(long count) {
    changes.add(count);
  }

  final void expect(String what, long expected, long found) {
    if (expected != found) {
      throw new IllegalStateException(
          "%s has %d in %s, instead of %d.".formatted(entrant, found, what, expected));
    }
  }

  final boolean keepsHistory() {
    return !historyTables().isEmpty();
  }

  /** Gives the planner what a database in use would have. */
  final void analyze() {
    Stream.concat(Stream.of(table), historyTables().stream())
        .forEach(name -> scratch.execute(scratch.database.analyze.formatted(name)));
  }

  /** The tables of its history. The first has a row for each version. */
  List<String> historyTables() {
    return List.of();
  }

  Object key(long number) {
    return Item.idOf(number);
  }

  /** Runs last in a transaction that writes. */
  void record(Session session, Write write, List<? extends Item> items) {}

  /** Reads all versions of an entity. */
  List<?> history(Session session, Object key) {
    throw new UnsupportedOperationException(entrant + " keeps no history");
  }

  /** Reads an entity as it was. */
  Item asOf(Session session, Object key, Instant time) {
    throw new UnsupportedOperationException(entrant + " keeps no history");
  }

  /** Whether it has an API for {@link #history} and {@link #asOf}. */
  boolean readsHistory() {
    return keepsHistory();
  }

  @Override
  public void close() {
    factory.close();
  }

  private List<Item> create(long first, List<Object> keys) {
    List<Item> items = new ArrayList<>();
    for (Object key : keys) {
      Item item = entrant.create.get();
      item.identify(key);
      item.fill(first + items.size());
      items.add(item);
    }
    return items;
  }

  private List<? extends Item> load(Session session, List<Object> keys) {
    if (keys.size() == 1) {
      return List.of(session.find(entrant.entity, keys.get(0)));
    }
    return session
        .createSelectionQuery("from " + table + " where id between :first and :last", Item.class)
        .setParameter("first", keys.get(0))
        .setParameter("last", keys.get(keys.size() - 1))
        .getResultList();
  }
}
