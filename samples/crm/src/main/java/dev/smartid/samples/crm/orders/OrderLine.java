package dev.smartid.samples.crm.orders;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.math.BigDecimal;

/**
 * A link from an order to a product, such as {@code orderLine@order@1@product@green-tea}. The id is
 * made of both ends, so no order has a product twice. {@code SmartSession.link} sets all three.
 */
@Entity
@SmartEntity
public class OrderLine {
  @Id
  @ComposedId(parent = "order", target = "product")
  private SmartId id;

  @ManyToOne(optional = false)
  private Order order;

  @ManyToOne(optional = false)
  private Product product;

  private int quantity;

  @Column(nullable = false, precision = 10, scale = 2)
  private BigDecimal unitPrice;

  protected OrderLine() {}

  public OrderLine(int quantity, BigDecimal unitPrice) {
    this.quantity = quantity;
    this.unitPrice = unitPrice;
  }

  public SmartId id() {
    return id;
  }

  public Order order() {
    return order;
  }

  public Product product() {
    return product;
  }

  public int quantity() {
    return quantity;
  }

  public void changeQuantity(int quantity) {
    this.quantity = quantity;
  }

  public BigDecimal unitPrice() {
    return unitPrice;
  }

  public BigDecimal total() {
    return unitPrice.multiply(BigDecimal.valueOf(quantity));
  }

  @Override
  public String toString() {
    return product + " on " + order;
  }
}
