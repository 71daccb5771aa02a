package dev.smartid.spring.payments;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** A user that Spring Security knows no name for. */
@Entity
class Account {
  @Id Long id;
}
