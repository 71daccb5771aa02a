package dev.smartid.spring.apps.shop;

import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Version;

@Entity
@SmartEntity
public class Customer {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  public Long id;

  @Version public Long revision;
  public String name;

  @Column(unique = true)
  public String email;

  public static Customer named(String name) {
    Customer customer = new Customer();
    customer.name = name;
    return customer;
  }

  public String getName() {
    return name;
  }
}
