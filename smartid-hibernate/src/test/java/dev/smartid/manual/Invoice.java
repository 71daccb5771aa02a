package dev.smartid.manual;

import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;

@Entity
@SmartEntity
class Invoice {
  @Id Long id;
  @ManyToOne Customer customer;
  @ManyToOne Account account;
}
