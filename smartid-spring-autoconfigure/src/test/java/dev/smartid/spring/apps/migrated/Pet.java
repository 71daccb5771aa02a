package dev.smartid.spring.apps.migrated;

import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
@SmartEntity
public class Pet {
  @Id Long id;

  @Column(unique = true)
  String chip;
}
