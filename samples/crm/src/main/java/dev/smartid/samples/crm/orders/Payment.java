package dev.smartid.samples.crm.orders;

import dev.smartid.SmartId;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.math.BigDecimal;
import java.time.Instant;

/**
 * A payment. Its id is derived from the order and the instalment's number, so a double click, a
 * retry or a second tab all name the same one. The amount is no part of the key: another amount for
 * the same instalment is a conflict, not a second payment.
 */
@Entity
@SmartEntity
public class Payment {
  @Id
  @IdempotentId(
      value = {"order", "instalment"},
      ignore = "paidAt")
  private SmartId id;

  @ManyToOne(optional = false)
  private Order order;

  private int instalment;

  @Column(nullable = false, precision = 10, scale = 2)
  private BigDecimal amount;

  @Column(nullable = false)
  private Instant paidAt;

  protected Payment() {}

  public Payment(Order order, int instalment, BigDecimal amount, Instant paidAt) {
    this.order = order;
    this.instalment = instalment;
    this.amount = amount;
    this.paidAt = paidAt;
  }

  public SmartId id() {
    return id;
  }

  public Order order() {
    return order;
  }

  public int instalment() {
    return instalment;
  }

  public BigDecimal amount() {
    return amount;
  }

  public Instant paidAt() {
    return paidAt;
  }

  @Override
  public String toString() {
    return "Payment " + instalment + " for " + order;
  }
}
