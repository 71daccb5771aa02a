package dev.smartid.spring.apps.payments;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** A user that Spring Security knows no name for. */
@Entity
class Account {
  @Id Long id;
}
