package dev.smartid.samples.crm.orders;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.math.BigDecimal;

/** A thing to sell, under an id that someone chose, such as {@code product@green-tea}. */
@Entity
@SmartEntity
public class Product {
  @Id private SmartId id;

  @Column(nullable = false)
  private String name;

  @Column(nullable = false, precision = 10, scale = 2)
  private BigDecimal price;

  protected Product() {}

  public Product(SmartId id, String name, BigDecimal price) {
    this.id = id;
    this.name = name;
    this.price = price;
  }

  public SmartId id() {
    return id;
  }

  public BigDecimal price() {
    return price;
  }

  public void reprice(BigDecimal price) {
    this.price = price;
  }

  @Override
  public String toString() {
    return name;
  }
}
