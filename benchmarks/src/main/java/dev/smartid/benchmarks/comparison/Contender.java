package dev.smartid.benchmarks.comparison;

import static java.util.Objects.requireNonNull;

import jakarta.persistence.Entity;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.hibernate.Session;
import org.hibernate.SessionFactory;

/** The work, on Hibernate alone. Subclasses add what their way of keeping history needs. */
class Contender implements AutoCloseable {
  static final int PAGE = 50;
  static final String ITEM_COLUMNS = "id, name, email, note, edits, views, price, active, seenAt";

  final Entrant entrant;
  final Scratch scratch;
  final SessionFactory factory;
  final String table;
  private final AtomicLong nextNumber = new AtomicLong();
  private final Map<String, LongAdder> changesByEntity = new ConcurrentHashMap<>();

  /** What a transaction does to its entities. Updates and deletes load them first. */
  enum Write {
    INSERT,
    UPDATE,
    DELETE
  }

  Contender(Entrant entrant, Scratch scratch) {
    this.entrant = entrant;
    this.scratch = scratch;
    this.table = nameOf(entrant.entity);
    // The bystander's unit has SmartId's tables too.
    boolean shares = entrant == Entrant.BYSTANDER || this instanceof SmartContender;
    List<Class<?>> entities = new ArrayList<>(List.of(entrant.entity));
    entrant.orders().ifPresent(orders -> entities.addAll(orders.entities()));
    this.factory = entrant.start(scratch, entities, shares ? "update" : "create-only");
    entrant.orders().ifPresent(orders -> factory.inTransaction(orders::addCustomers));
  }

  /** The first of some numbers that no entity has yet. */
  final long reserve(int count) {
    return nextNumber.getAndAdd(count);
  }

  /** One transaction, on the order with a number or on the items from that number on. */
  final void write(Write write, long first, Size size) {
    if (size == Size.ORDER) {
      Order.Model<?, ?, ?> orders = entrant.orders().orElseThrow();
      int lines = factory.fromTransaction(session -> orders.write(session, write, first));
      changed(orders.orderClass(), 1);
      changed(orders.lineClass(), lines);
    } else {
      write(write, first, size.count);
    }
  }

  /** One transaction, on the items with consecutive numbers. */
  final void write(Write write, long first, int count) {
    List<Object> keys = LongStream.range(first, first + count).mapToObj(this::key).toList();
    write(write, session -> write == Write.INSERT ? create(first, keys) : load(session, keys));
  }

  /** Deletes the items with odd numbers below a bound. */
  final void deleteOdd(int bound) {
    List<Object> ends = List.of(key(0), key(bound - 1L));
    write(
        Write.DELETE,
        session -> load(session, ends).stream().filter(item -> item.views % 2 == 1).toList());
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

  /** Fails unless the history has a version of each change. */
  final void checkHistory() {
    if (keepsHistory()) {
      changesByEntity.forEach(
          (entity, changes) ->
              expect(
                  "the history of " + entity,
                  changes.sum(),
                  scratch.number(countVersions(entity))));
    }
  }

  /** Notes changes, of which the history must have a version each. */
  final void changed(Class<?> entity, long count) {
    changesByEntity.computeIfAbsent(nameOf(entity), name -> new LongAdder()).add(count);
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

  /** The bytes of the tables that it keeps beside the entities', with their indexes. */
  final long historyBytes() {
    return historyTables().stream().mapToLong(scratch::bytes).sum();
  }

  /** The tables that a change to an item may write, besides the item's own. */
  List<String> historyTables() {
    return List.of();
  }

  /** A query for the number of an entity's versions. */
  String countVersions(String entity) {
    return "select count(*) from " + historyTables().get(0);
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

  /** Gives each entity one more version by SQL, with the state of its first. Counts from 2. */
  void repeatFirstVersions(int version) {
    throw new UnsupportedOperationException(entrant + " has no such SQL");
  }

  /** Whether it has an API for {@link #history} and {@link #asOf}. */
  boolean readsHistory() {
    return keepsHistory();
  }

  @Override
  public void close() {
    factory.close();
  }

  private static String nameOf(Class<?> entity) {
    return entity.getAnnotation(Entity.class).name();
  }

  private void write(Write write, Function<Session, List<? extends Item>> select) {
    int count =
        factory.fromTransaction(
            session -> {
              List<? extends Item> items = select.apply(session);
              for (Item item : items) {
                switch (write) {
                  case INSERT -> session.persist(item);
                  case UPDATE -> item.edit();
                  case DELETE -> session.remove(item);
                }
              }
              record(session, write, items);
              return items.size();
            });
    changed(entrant.entity, count);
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
