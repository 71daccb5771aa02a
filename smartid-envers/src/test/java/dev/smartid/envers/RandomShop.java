package dev.smartid.envers;

import dev.smartid.envers.Shop.Animal;
import dev.smartid.envers.Shop.CardPayment;
import dev.smartid.envers.Shop.Country;
import dev.smartid.envers.Shop.Customer;
import dev.smartid.envers.Shop.Dog;
import dev.smartid.envers.Shop.Level;
import dev.smartid.envers.Shop.Payment;
import dev.smartid.envers.Shop.Position;
import dev.smartid.envers.Shop.Product;
import dev.smartid.envers.Shop.ProductKey;
import dev.smartid.envers.Shop.Truck;
import dev.smartid.envers.Shop.Vehicle;
import dev.smartid.envers.Shop.Visit;
import jakarta.persistence.EntityManager;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * Makes random changes to a few entities of the {@link Shop}, whose keys it uses again and again.
 */
final class RandomShop {
  /** An entity that may exist. */
  record Slot(Class<?> type, Object key) {}

  static final List<Slot> SLOTS =
      List.of(
          new Slot(Customer.class, 1L),
          new Slot(Customer.class, 2L),
          new Slot(Product.class, productKey("a.b", 1)),
          new Slot(Product.class, productKey("a.b", 2)),
          new Slot(Payment.class, 1L),
          new Slot(Payment.class, 2L),
          new Slot(Animal.class, 1L),
          new Slot(Animal.class, 2L),
          new Slot(Vehicle.class, "v 1"),
          new Slot(Vehicle.class, "v 2"));

  private final Random random;

  RandomShop(long seed) {
    this.random = new Random(seed);
  }

  /** Deletes one entity, or creates or edits up to three. */
  void change(EntityManager em) {
    List<Slot> slots = new ArrayList<>(SLOTS);
    Collections.shuffle(slots, random);
    Object first = em.find(slots.get(0).type, slots.get(0).key);
    if (first != null && random.nextInt(3) == 0) {
      delete(em, first);
      return;
    }
    Set<Slot> changed = new LinkedHashSet<>(slots.subList(0, 2));
    changed.add(SLOTS.get(random.nextInt(2)));
    for (Slot slot : changed) {
      Object found = em.find(slot.type, slot.key);
      Object entity = found == null ? create(slot) : found;
      edit(em, entity);
      em.persist(entity);
    }
  }

  private Object create(Slot slot) {
    boolean subclass = random.nextBoolean();
    if (slot.type == Customer.class) {
      Customer customer = new Customer();
      customer.id = (Long) slot.key;
      return customer;
    }
    if (slot.type == Product.class) {
      Product product = new Product();
      product.id = (ProductKey) slot.key;
      return product;
    }
    if (slot.type == Payment.class) {
      Payment payment = subclass ? new CardPayment() : new Payment();
      payment.id = (Long) slot.key;
      return payment;
    }
    if (slot.type == Animal.class) {
      Animal animal = subclass ? new Dog() : new Animal();
      animal.id = (Long) slot.key;
      return animal;
    }
    Vehicle vehicle = subclass ? new Truck() : new Vehicle();
    vehicle.id = (String) slot.key;
    return vehicle;
  }

  private void edit(EntityManager em, Object entity) {
    if (entity instanceof Customer customer) {
      for (int i = 0; i < 4; i++) {
        editCustomer(em, customer);
      }
    } else if (entity instanceof Product product) {
      product.title = word();
    } else if (entity instanceof Payment payment) {
      payment.amount = random.nextInt(100);
      payment.customer = any(em, Customer.class);
      if (payment instanceof CardPayment card) {
        card.brand = word();
      }
    } else if (entity instanceof Animal animal) {
      animal.name = word();
      if (animal instanceof Dog dog) {
        dog.tricks = random.nextInt(5);
      }
    } else if (entity instanceof Vehicle vehicle) {
      vehicle.colour = word();
      if (vehicle instanceof Truck truck) {
        truck.axles = random.nextInt(5);
      }
    }
  }

  private void editCustomer(EntityManager em, Customer customer) {
    switch (random.nextInt(13)) {
      case 0 -> {
        customer.name = orNull(word());
        customer.level = orNull(random.nextBoolean() ? Level.BASIC : Level.GOLD);
        customer.credit = orNull(BigDecimal.valueOf(random.nextInt(10_000), 2));
        customer.born = orNull(LocalDate.ofEpochDay(random.nextInt(10_000)));
        customer.seen = orNull(Instant.ofEpochSecond(random.nextInt(2_000_000_000)));
        customer.reference = orNull(UUID.nameUUIDFromBytes(new byte[] {(byte) random.nextInt()}));
        customer.active = random.nextBoolean();
        customer.subscribed = orNull(random.nextBoolean());
      }
      case 1 -> customer.biography = orNull(word().repeat(random.nextBoolean() ? 1 : 800));
      case 2 -> {
        customer.nickname = orNull(word());
        customer.mood = word();
        customer.password = "hunter" + random.nextInt(10);
      }
      case 3 -> {
        Position position = new Position();
        position.north = random.nextInt(9);
        position.east = orNull(random.nextInt(9));
        customer.address.city = orNull(word());
        customer.address.place = orNull(position);
      }
      case 4 -> toggle(customer.address.phones, word());
      case 5 -> {
        customer.favourite = any(em, Product.class);
        customer.country = orNull(em.find(Country.class, "NL"));
      }
      case 6 -> toggle(customer.labels, word());
      case 7 -> IntStream.range(0, 10).forEach(i -> toggle(customer.labels, i + "-".repeat(220)));
      case 8 -> {
        if (customer.steps.size() > 2) {
          customer.steps.remove(random.nextInt(customer.steps.size()));
        } else {
          customer.steps.add(random.nextInt(customer.steps.size() + 1), word());
        }
      }
      case 9 -> customer.scores.compute(word(), (word, score) -> orNull(random.nextInt(3)));
      case 10 -> {
        Visit visit = new Visit();
        visit.room = word();
        visit.minutes = random.nextInt(2);
        toggle(customer.visits, visit);
      }
      case 11 -> toggle(customer.wishes, any(em, Product.class));
      default -> {
        Animal animal = any(em, Animal.class);
        if (all(em, Customer.class).stream()
            .noneMatch(other -> !other.equals(customer) && other.animals.contains(animal))) {
          toggle(customer.animals, animal);
        }
      }
    }
  }

  private static void delete(EntityManager em, Object entity) {
    for (Customer customer : all(em, Customer.class)) {
      customer.wishes.removeIf(entity::equals);
      customer.animals.removeIf(entity::equals);
      customer.favourite = entity.equals(customer.favourite) ? null : customer.favourite;
    }
    all(em, Payment.class).stream()
        .filter(payment -> entity.equals(payment.customer))
        .forEach(payment -> payment.customer = null);
    em.remove(entity);
  }

  /** It does not flush, as a query would. */
  private static <T> List<T> all(EntityManager em, Class<T> type) {
    return SLOTS.stream()
        .filter(slot -> slot.type == type)
        .map(slot -> em.find(type, slot.key))
        .filter(Objects::nonNull)
        .toList();
  }

  private <T> T any(EntityManager em, Class<T> type) {
    List<T> all = all(em, type);
    return all.isEmpty() ? null : all.get(random.nextInt(all.size()));
  }

  private static <T> void toggle(Set<T> set, T element) {
    if (element != null && !set.remove(element)) {
      set.add(element);
    }
  }

  private String word() {
    return List.of("ash", "b\"ox", "cédar", "d'elm").get(random.nextInt(4));
  }

  private <T> T orNull(T value) {
    return random.nextInt(4) == 0 ? null : value;
  }

  private static ProductKey productKey(String shelf, int bay) {
    ProductKey key = new ProductKey();
    key.shelf = shelf;
    key.bay = bay;
    return key;
  }
}
