package dev.smartid.hibernate.past;

import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.past.Bookshop.Address;
import dev.smartid.hibernate.past.Bookshop.Book;
import dev.smartid.hibernate.past.Bookshop.Country;
import dev.smartid.hibernate.past.Bookshop.Coupon;
import dev.smartid.hibernate.past.Bookshop.GiftCard;
import dev.smartid.hibernate.past.Bookshop.Item;
import dev.smartid.hibernate.past.Bookshop.Keyed;
import dev.smartid.hibernate.past.Bookshop.Parcel;
import dev.smartid.hibernate.past.Bookshop.Product;
import dev.smartid.hibernate.past.Bookshop.Purchase;
import dev.smartid.hibernate.past.Bookshop.Rating;
import dev.smartid.hibernate.past.Bookshop.Reader;
import dev.smartid.hibernate.past.Bookshop.Review;
import dev.smartid.hibernate.past.Bookshop.Tier;
import jakarta.persistence.EntityManager;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import org.hibernate.Hibernate;

/** Random work on the {@link Bookshop}. */
final class BookshopWork {
  private static final List<String> WORDS =
      Arrays.asList("alpha", "Beta", "gamma", "O'Neil \\ \"x\"", "Zoë ✓", "100%_?", "", null);

  private final Random random;
  private long lastKey;

  BookshopWork(long seed) {
    random = new Random(seed);
  }

  /** The highest key that any entity has. */
  long lastKey() {
    return lastKey;
  }

  /** Makes a few changes, in the caller's transaction. */
  void change(EntityManager em) {
    for (int steps = 2 + random.nextInt(4); steps > 0; steps--) {
      step(em);
      em.flush();
      em.clear();
    }
  }

  private void step(EntityManager em) {
    SmartSession smart = SmartSession.of(em);
    switch (random.nextInt(19)) {
      case 0 -> em.persist(edit(em, keyed(new Reader())));
      case 1, 2 -> any(em, Reader.class, reader -> edit(em, reader));
      case 3 -> em.persist(edit(keyed(random.nextBoolean() ? new Product() : new Book())));
      case 4 -> any(em, Product.class, this::edit);
      case 5 -> em.persist(edit(em, keyed(new Purchase())));
      case 6, 7 -> any(em, Purchase.class, purchase -> edit(em, purchase));
      case 8 ->
          any(
              em,
              Purchase.class,
              purchase -> any(em, Item.class, item -> item.purchase = purchase));
      case 9 -> any(em, Purchase.class, purchase -> moveParcel(em, purchase));
      case 10 ->
          any(em, Reader.class, reader -> any(em, Product.class, product -> wish(reader, product)));
      case 11 ->
          any(
              em,
              one(List.of(Purchase.class, Product.class, Reader.class, Coupon.class)),
              em::remove);
      case 12 ->
          smart
              .trash()
              .list(one(List.of(Product.class, Reader.class)), Paging.oldest(1))
              .forEach(entry -> smart.trash().restore(entry.id()));
      case 13 ->
          em.createQuery("update Item set quantity = quantity + 1 where mod(id, 2) = 0")
              .executeUpdate();
      case 14 -> coupon(em);
      case 15 ->
          any(
              em,
              Reader.class,
              reader ->
                  smart
                      .tags()
                      .set(smart.idOf(reader), List.of(one(List.of("vip", "new", "late")))));
      case 16 ->
          any(
              em,
              Reader.class,
              reader -> any(em, Product.class, product -> rate(em, reader, product)));
      case 17 -> any(em, Parcel.class, parcel -> parcel.carrier = one(WORDS));
      default -> any(em, Item.class, item -> item.quantity = random.nextInt(5));
    }
  }

  private Reader edit(EntityManager em, Reader reader) {
    reader.name = one(WORDS);
    reader.active = random.nextBoolean();
    reader.weight = random.nextInt(1000) / 10f;
    reader.tier = one(Arrays.asList(Tier.BASIC, Tier.GOLD, null));
    reader.wanted = one(List.of(Tier.values()));
    reader.card =
        new UUID(
            (random.nextLong() & ~0xF000L) | 0x4000L, (random.nextLong() >>> 2) | Long.MIN_VALUE);
    reader.born = LocalDate.of(1960, 1, 1).plusDays(random.nextInt(20_000));
    reader.seen = Instant.parse("2026-03-08T06:00:00Z").plusMillis(random.nextInt(4) * 1_800_500L);
    reader.joined = LocalDateTime.of(2020, 5, 1, 12, 0).plusHours(random.nextInt(3));
    reader.country = random.nextBoolean() ? em.find(Country.class, 1L) : null;
    if (random.nextBoolean()) {
      reader.address = new Address();
      reader.address.city = one(List.of("Oslo", "Lyon"));
      reader.address.zip = random.nextBoolean() ? null : random.nextInt(99);
    } else {
      reader.address = null;
      any(em, Reader.class, friend -> reader.friend = friend);
    }
    if (reader.phones.size() > 2) {
      reader.phones.remove(0);
    }
    reader.phones.add("+" + random.nextInt(99));
    reader.settings.put(one(List.of("size", "volume")), random.nextInt(9));
    return reader;
  }

  private Product edit(Product product) {
    product.price = random.nextInt(12);
    if (product instanceof Book book) {
      book.blurb = ("word" + random.nextInt(9)).repeat(one(List.of(1, 600)));
    }
    Review review = new Review();
    review.remark = one(WORDS);
    review.stars = product.reviews.size() + 1;
    product.reviews.add(review);
    return product;
  }

  private Purchase edit(EntityManager em, Purchase purchase) {
    purchase.note = one(WORDS);
    purchase.total = BigDecimal.valueOf(random.nextInt(5000), 2);
    any(em, Reader.class, reader -> purchase.reader = reader);
    if (purchase.items.size() > 1 && random.nextBoolean()) {
      purchase.items.remove(0);
    }
    Item item = keyed(new Item());
    item.purchase = purchase;
    item.quantity = random.nextInt(5);
    any(em, Product.class, product -> item.product = product);
    purchase.items.add(item);
    return purchase;
  }

  private void moveParcel(EntityManager em, Purchase purchase) {
    if (purchase.parcels.isEmpty() || random.nextBoolean()) {
      Parcel parcel = keyed(new Parcel());
      em.persist(parcel);
      purchase.parcels.add(0, parcel);
      return;
    }
    Parcel parcel = purchase.parcels.remove(0);
    em.flush();
    switch (random.nextInt(3)) {
      case 0 -> em.remove(parcel);
      case 1 -> any(em, Purchase.class, other -> other.parcels.add(parcel));
      default -> {}
    }
  }

  /** A restricted collection takes only what meets its restriction, and each link once. */
  private static void wish(Reader reader, Product product) {
    if (!reader.wishes.remove(product) && product.price > 5) {
      reader.wishes.add(product);
    }
  }

  /** It may use the key of a trashed one again. */
  private void coupon(EntityManager em) {
    String code = one(List.of("a-1", "é@x", "b 2"));
    Coupon coupon = em.find(Coupon.class, code);
    if (coupon == null) {
      coupon = code.startsWith("a") ? new GiftCard() : new Coupon();
      coupon.code = code;
      em.persist(coupon);
    }
    coupon.worth = random.nextInt(50);
    if (coupon instanceof GiftCard card) {
      card.giver = one(WORDS);
    }
  }

  private void rate(EntityManager em, Reader reader, Product product) {
    SmartSession smart = SmartSession.of(em);
    smart
        .findLink(reader, product, Rating.class)
        .ifPresentOrElse(
            em::remove, () -> smart.link(reader, product, new Rating()).stars = random.nextInt(5));
  }

  private <T extends Keyed> T keyed(T entity) {
    entity.id = ++lastKey;
    return entity;
  }

  private <T> T one(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private <T> void any(EntityManager em, Class<T> type, Consumer<T> work) {
    List<T> all =
        em.createQuery("from " + type.getSimpleName() + " e order by id(e)", type).getResultList();
    if (!all.isEmpty()) {
      work.accept(type.cast(Hibernate.unproxy(one(all))));
    }
  }
}
