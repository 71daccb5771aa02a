package dev.smartid.benchmarks.comparison;

import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.hibernate.Session;
import org.jspecify.annotations.Nullable;

/** The larger model: an order with ten lines, a customer and a set of labels. */
@MappedSuperclass
public abstract class Order<C extends Order.Customer, L extends Order.Line<?>> {
  private static final int LINES = 10;
  private static final int CUSTOMERS = 100;

  @Id long id;
  String status = "placed";
  String address = "12 Harbour Street, 20457 Hamburg";
  Instant changedAt = Instant.now().truncatedTo(ChronoUnit.MICROS);

  @ManyToOne(fetch = FetchType.LAZY, optional = false)
  @Nullable C customer;

  @OneToMany(mappedBy = "purchase", cascade = CascadeType.ALL, orphanRemoval = true)
  List<L> lines = new ArrayList<>();

  @ElementCollection
  @Column(nullable = false)
  Set<String> labels = new HashSet<>();

  /** Many orders share one. */
  @MappedSuperclass
  public abstract static class Customer {
    @Id long id;
    String name = "A customer";
  }

  /** It is saved and deleted with its order. */
  @MappedSuperclass
  public abstract static class Line<O> {
    @Id long id;
    String product = "A product of the catalogue";
    int quantity = 1;

    @Column(precision = 12, scale = 2)
    BigDecimal price = new BigDecimal("19.90");

    @ManyToOne(fetch = FetchType.LAZY, optional = false)
    @Nullable O purchase;
  }

  /** One contender's entities, and the work on them. */
  record Model<C extends Customer, L extends Line<O>, O extends Order<C, L>>(
      Supplier<O> newOrder, Supplier<L> newLine, Supplier<C> newCustomer) {

    List<Class<?>> entities() {
      return List.of(orderClass(), lineClass(), newCustomer.get().getClass());
    }

    Class<?> orderClass() {
      return newOrder.get().getClass();
    }

    Class<?> lineClass() {
      return newLine.get().getClass();
    }

    void addCustomers(Session session) {
      for (int id = 0; id < CUSTOMERS; id++) {
        session.persist(customer(id));
      }
    }

    /** Returns how many lines it has written. */
    int write(Session session, Contender.Write write, long number) {
      return switch (write) {
        case INSERT -> insert(session, number);
        case UPDATE -> update(find(session, number));
        case DELETE -> delete(session, find(session, number));
      };
    }

    private int insert(Session session, long number) {
      O order = newOrder.get();
      order.id = number;
      order.customer = session.getReference(customer(number % CUSTOMERS));
      order.labels.addAll(List.of("web", "gift", "express"));
      for (int i = 0; i < LINES; i++) {
        addLine(order);
      }
      session.persist(order);
      return LINES;
    }

    private int update(O order) {
      order.status = "amended";
      order.changedAt = Instant.now().truncatedTo(ChronoUnit.MICROS);
      order.labels.add("checked");
      order.lines.get(0).quantity++;
      addLine(order);
      return 2;
    }

    private int delete(Session session, O order) {
      int lines = order.lines.size();
      session.remove(order);
      return lines;
    }

    private void addLine(O order) {
      L line = newLine.get();
      line.id = order.id * 2 * LINES + order.lines.size();
      line.purchase = order;
      order.lines.add(line);
    }

    private C customer(long id) {
      C customer = newCustomer.get();
      customer.id = id;
      return customer;
    }

    @SuppressWarnings("unchecked")
    private O find(Session session, long number) {
      return (O) session.find(orderClass(), number);
    }
  }
}
