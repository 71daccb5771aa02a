package dev.smartid.samples.crm.orders;

import dev.smartid.SmartId;
import dev.smartid.annotations.IdempotencyKey;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.WhenReferenced;
import dev.smartid.samples.crm.contacts.Contact;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderBy;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An order. It keeps a plain {@code Long} key, as an existing table would, and is still known as
 * {@code order@1}. Once a payment refers to it, it cannot be deleted.
 */
@Entity(name = "SalesOrder")
@SmartEntity(value = "order", whenReferenced = WhenReferenced.REFUSE)
public class Order {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  private Long id;

  /** Goes on loading when the customer is in the trash. */
  @ManyToOne(optional = false)
  private Contact customer;

  @Column(nullable = false)
  private Instant placedAt;

  @OneToMany(mappedBy = "order")
  @OrderBy("id")
  private List<OrderLine> lines = new ArrayList<>();

  @OneToMany(mappedBy = "order")
  @OrderBy("instalment")
  private List<Payment> payments = new ArrayList<>();

  /** The form that placed the order. Sending it twice places one. */
  @SuppressWarnings("unused")
  @NotVersioned
  private UUID requestId;

  @SuppressWarnings("unused")
  @NotVersioned
  @IdempotencyKey(value = "requestId", ignore = "placedAt")
  private @Nullable String requestKey;

  protected Order() {}

  public Order(Contact customer, UUID requestId, Instant placedAt) {
    this.customer = customer;
    this.requestId = requestId;
    this.placedAt = placedAt;
  }

  public SmartId id() {
    return SmartId.of("order", id);
  }

  public Contact customer() {
    return customer;
  }

  public Instant placedAt() {
    return placedAt;
  }

  public List<OrderLine> lines() {
    return List.copyOf(lines);
  }

  public List<Payment> payments() {
    return List.copyOf(payments);
  }

  public BigDecimal total() {
    return lines.stream().map(OrderLine::total).reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  public BigDecimal due() {
    return payments.stream().map(Payment::amount).reduce(total(), BigDecimal::subtract);
  }

  public int nextInstalment() {
    return payments.stream().mapToInt(Payment::instalment).max().orElse(0) + 1;
  }

  @Override
  public String toString() {
    return "Order " + id;
  }
}
