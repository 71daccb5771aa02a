package dev.smartid.hibernate.undo;

import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.undo.Trade.Address;
import dev.smartid.hibernate.undo.Trade.Bill;
import dev.smartid.hibernate.undo.Trade.Book;
import dev.smartid.hibernate.undo.Trade.Customer;
import dev.smartid.hibernate.undo.Trade.Line;
import dev.smartid.hibernate.undo.Trade.Note;
import dev.smartid.hibernate.undo.Trade.Product;
import dev.smartid.hibernate.undo.Trade.Rating;
import dev.smartid.hibernate.undo.Trade.Stop;
import dev.smartid.hibernate.undo.Trade.Team;
import dev.smartid.hibernate.undo.Trade.Voucher;
import jakarta.persistence.EntityManager;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.Hibernate;

/**
 * One random change to a {@link Trade}. What it chooses depends only on its seed, and not on the
 * data, so it can run again in another history. Where the data does not allow it, it does nothing.
 */
final class TradeSteps {
  private static final List<String> PRODUCTS = List.of("tea", "Oil ~1", "book1", "book2");

  private final EntityManager em;
  private final SmartSession smart;
  private final Random random;

  /** How many ids each type has. The fewer, the more the changes meet. */
  private final int ids;

  /** No other step has it, so it makes new ids and unique values. */
  private final long fresh;

  TradeSteps(EntityManager em, long seed, long number, int ids) {
    this.em = em;
    this.smart = SmartSession.of(em);
    this.random = new Random(new SplittableRandom(seed * 100_003 + number).nextLong());
    this.ids = ids;
    this.fresh = 100 + 10 * number;
  }

  /** Fills about two thirds of the ids. */
  static void populate(EntityManager em, int ids) {
    PRODUCTS.subList(0, 3).forEach(id -> em.persist(Product.of(id)));
    for (long id = 0; id < 2 * ids / 3; id++) {
      Customer customer = Customer.of(id);
      customer.email = "mail" + id;
      em.persist(customer);
      em.persist(Bill.of(id, customer, 3 * id, 3 * id + 1, 3 * id + 2));
      em.persist(Voucher.of(id, "code" + id, id));
      em.persist(Team.of(id));
    }
  }

  /** Returns what it has done, or null. */
  String run() {
    List<Map.Entry<String, BooleanSupplier>> all =
        List.of(
            Map.entry("edit customer", () -> with(customer(), this::editCustomer)),
            Map.entry("edit elements", () -> with(customer(), this::editElements)),
            Map.entry(
                "edit route",
                () ->
                    with(
                        customer(),
                        customer ->
                            editList(customer.route, new Stop("p" + random.nextInt(3), 1)))),
            Map.entry(
                "mentor",
                () ->
                    with(
                        customer(),
                        customer(),
                        (one, other) -> one.mentor = random.nextInt(4) == 0 ? null : other)),
            Map.entry(
                "favourite",
                () ->
                    with(
                        customer(),
                        product(),
                        (customer, product) -> toggle(customer.favourites, product))),
            Map.entry("swap e-mails", () -> with(customer(), customer(), this::swapEmails)),
            Map.entry("inherit e-mail", this::inheritEmail),
            Map.entry("bulk update", this::updateInBulk),
            Map.entry("create customer", () -> create(Customer.class, id(), Customer::of)),
            Map.entry("remove customer", () -> with(customer(), em::remove)),
            Map.entry("restore", this::restore),
            Map.entry("edit product", () -> with(product(), this::editProduct)),
            Map.entry("create product", () -> create(Product.class, pick(PRODUCTS), Product::of)),
            Map.entry("remove product", () -> with(product(), em::remove)),
            Map.entry("create bill", this::createBill),
            Map.entry("edit bill", () -> with(bill(), customer(), this::editBill)),
            Map.entry("edit lines", () -> with(bill(), this::editLines)),
            Map.entry("move line", () -> with(bill(), bill(), this::moveLine)),
            Map.entry("remove bill", () -> with(bill(), em::remove)),
            Map.entry("player", () -> with(team(), customer(), this::movePlayer)),
            Map.entry("coach", () -> with(team(), customer(), this::moveCoach)),
            Map.entry(
                "create team",
                () ->
                    create(
                        Team.class,
                        new UUID(0, id()),
                        key -> Team.of(key.getLeastSignificantBits()))),
            Map.entry("remove team", () -> with(team(), em::remove)),
            Map.entry("note", () -> with(customer(), this::note)),
            Map.entry("rating", () -> with(customer(), product(), this::rate)),
            Map.entry("tag", () -> with(random.nextBoolean() ? customer() : voucher(), this::tag)),
            Map.entry(
                "create voucher",
                () ->
                    create(
                        Voucher.class,
                        id(),
                        key -> Voucher.of(key, "code" + fresh, fresh, fresh + 1))),
            Map.entry("edit voucher", () -> with(voucher(), product(), this::editVoucher)),
            Map.entry("swap codes", () -> with(voucher(), voucher(), this::swapCodes)),
            Map.entry(
                "successor",
                () -> with(voucher(), voucher(), (one, other) -> one.successor = other)),
            Map.entry(
                "redeem",
                () ->
                    with(
                        bill(),
                        voucher(),
                        (bill, voucher) -> bill.voucher = bill.voucher == null ? voucher : null)),
            Map.entry("delete voucher", this::deleteVoucher));
    Map.Entry<String, BooleanSupplier> step = pick(all);
    boolean done = step.getValue().getAsBoolean();
    em.flush();
    em.clear();
    return done ? step.getKey() : null;
  }

  private void editCustomer(Customer customer) {
    switch (random.nextInt(5)) {
      case 0 -> customer.phone = "phone" + random.nextInt(3);
      case 1 -> customer.email = random.nextInt(3) == 0 ? null : "mail" + fresh;
      case 2 -> customer.story = random.nextInt(3) == 0 ? null : ("long" + fresh).repeat(400);
      case 3 -> customer.address = random.nextBoolean() ? null : new Address(null, "city" + fresh);
      default -> customer.address = new Address("street" + fresh, "Oslo");
    }
  }

  private void editElements(Customer customer) {
    toggle(customer.labels, "label" + random.nextInt(3));
    customer.options.compute(
        "key" + random.nextInt(3), (key, old) -> random.nextInt(3) == 0 ? null : "v" + fresh);
  }

  private void swapEmails(Customer one, Customer other) {
    String first = one.email;
    String second = other.email;
    one.email = null;
    em.flush();
    other.email = first;
    em.flush();
    one.email = second;
  }

  private void swapCodes(Voucher one, Voucher other) {
    String first = one.code;
    String second = other.code;
    one.code = "spare";
    em.flush();
    other.code = first;
    em.flush();
    one.code = second;
  }

  private boolean inheritEmail() {
    Customer old = customer();
    if (old == null
        || count("from Bill where customer.id = " + old.id)
                + count("from Customer where mentor.id = " + old.id)
            > 0) {
      return false;
    }
    Customer heir = Customer.of(fresh);
    heir.email = old.email;
    em.remove(old);
    em.flush();
    em.persist(heir);
    return true;
  }

  private boolean updateInBulk() {
    long from = id();
    return count("from Customer where id in (%d, %d)".formatted(from, from + 1)) == 2
        && em.createQuery("update Customer set phone = :phone where id between :from and :from + 1")
                .setParameter("phone", "bulk" + fresh)
                .setParameter("from", from)
                .executeUpdate()
            > 0;
  }

  private boolean restore() {
    SmartId id =
        pick(
            List.of(
                SmartId.of("customer", id()),
                SmartId.of("bill", id()),
                smart.idOf(Team.of(id())),
                smart.idOf(Product.of(pick(PRODUCTS)))));
    try {
      return smart.trash().contains(id) && smart.trash().restore(id) != null;
    } catch (RestoreConflictException taken) {
      return false;
    }
  }

  private void editProduct(Product product) {
    product.price = BigDecimal.valueOf(fresh, 1);
    if (product instanceof Book book) {
      book.isbn = "isbn" + fresh;
    }
  }

  private boolean createBill() {
    Customer customer = customer();
    long id = id();
    // The lines of a trashed bill would belong to one that took its key.
    return customer != null
        && !smart.trash().contains(SmartId.of("bill", id))
        && create(Bill.class, id, key -> Bill.of(key, customer, fresh, fresh + 1));
  }

  private void editBill(Bill bill, Customer customer) {
    bill.total = random.nextInt(100);
    if (random.nextBoolean()) {
      bill.customer = customer;
    }
  }

  private void editLines(Bill bill) {
    int choice = random.nextInt(4);
    int place = random.nextInt(100);
    if (choice == 0 || bill.items.isEmpty()) {
      bill.add(fresh);
    } else if (choice == 1) {
      bill.items.remove(place % bill.items.size());
    } else if (choice == 2) {
      bill.items.get(place % bill.items.size()).quantity = (int) fresh;
    } else {
      Collections.rotate(bill.items, 1);
    }
  }

  private void moveLine(Bill from, Bill to) {
    if (from != to && !from.items.isEmpty()) {
      Line line = from.items.remove(0);
      line.bill = to;
      to.items.add(0, line);
    }
  }

  private void movePlayer(Team team, Customer customer) {
    boolean member = team.players.contains(customer);
    teams().forEach(other -> other.players.remove(customer));
    if (!member) {
      team.players.add(customer);
    }
  }

  private void moveCoach(Team team, Customer customer) {
    teams().forEach(other -> other.coaches.remove(customer));
    em.flush();
    if (random.nextInt(4) > 0) {
      team.coaches.add(random.nextBoolean() ? 0 : team.coaches.size(), customer);
    }
  }

  private void note(Customer customer) {
    boolean remove = random.nextBoolean();
    smart
        .child(customer, Note.class)
        .ifPresentOrElse(
            note -> {
              if (remove) {
                em.remove(note);
              } else {
                note.text = "text" + fresh;
              }
            },
            () -> smart.attach(customer, new Note()));
  }

  private void rate(Customer customer, Product product) {
    smart
        .findLink(customer, product, Rating.class)
        .ifPresentOrElse(
            em::remove, () -> smart.link(customer, product, new Rating()).stars = (int) fresh);
  }

  private void tag(Object entity) {
    SmartId id = smart.idOf(entity);
    String name = "tag" + random.nextInt(2);
    if (smart.tags().taggedWith(name).contains(id)) {
      smart.tags().remove(id, name);
    } else {
      smart.tags().add(id, name, Map.of("step", fresh));
    }
  }

  private void editVoucher(Voucher voucher, Product product) {
    switch (random.nextInt(5)) {
      case 0 -> toggle(voucher.products, product);
      case 1 -> editList(voucher.uses, random.nextInt(2));
      case 2 -> voucher.add(fresh);
      case 3 ->
          voucher.clauses.stream()
              .min(Comparator.comparing(clause -> clause.id))
              .ifPresent(voucher.clauses::remove);
      default -> voucher.clauses.forEach(clause -> clause.text = "text" + fresh);
    }
  }

  private boolean deleteVoucher() {
    Voucher voucher = voucher();
    if (voucher == null
        || smart.trash().include(() -> count("from Bill where voucher.id = " + voucher.id)) > 0) {
      return false;
    }
    em.createQuery("from Voucher where successor = :voucher", Voucher.class)
        .setParameter("voucher", voucher)
        .getResultList()
        .forEach(other -> other.successor = null);
    em.flush();
    em.remove(voucher);
    return true;
  }

  private <T> void editList(List<T> list, T element) {
    int choice = random.nextInt(5);
    int place = random.nextInt(100);
    if (choice < 3 || list.isEmpty()) {
      list.add(place % (list.size() + 1), element);
    } else if (choice == 3) {
      list.remove(place % list.size());
    } else {
      Collections.reverse(list);
    }
  }

  /**
   * It takes the key of a trashed entity too. If that is still referred to, the transaction fails.
   */
  private <T, K> boolean create(Class<T> type, K key, Function<K, T> factory) {
    T entity = factory.apply(key);
    if (em.find(type, key) != null) {
      return false;
    }
    em.persist(entity);
    return true;
  }

  private static <T> void toggle(Set<T> set, T element) {
    if (!set.remove(element)) {
      set.add(element);
    }
  }

  private static <T> boolean with(T entity, Consumer<T> change) {
    return with(entity, entity, (one, same) -> change.accept(one));
  }

  private static <T, U> boolean with(T one, U other, BiConsumer<T, U> change) {
    if (one != null && other != null) {
      change.accept(one, other);
    }
    return one != null && other != null;
  }

  private long count(String from) {
    return em.createQuery("select count(*) " + from, Long.class).getSingleResult();
  }

  private List<Team> teams() {
    return em.createQuery("from Team", Team.class).getResultList();
  }

  private Customer customer() {
    return (Customer) Hibernate.unproxy(em.find(Customer.class, id()));
  }

  private Product product() {
    return em.find(Product.class, pick(PRODUCTS));
  }

  private Bill bill() {
    return em.find(Bill.class, id());
  }

  private Team team() {
    return em.find(Team.class, new UUID(0, id()));
  }

  private Voucher voucher() {
    return em.find(Voucher.class, id());
  }

  private long id() {
    return random.nextInt(ids);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
