package dev.smartid.spring.apps.domains.clash;

import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
@SmartEntity("person")
public class Payer {
  @Id Long id;
}
