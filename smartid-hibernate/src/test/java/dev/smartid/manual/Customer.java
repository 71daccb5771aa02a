package dev.smartid.manual;

import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
@SmartEntity
class Customer {
  @Id Long id;
  String name;
  @NotVersioned String passwordHash;
}
