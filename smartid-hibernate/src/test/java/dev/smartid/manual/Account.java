package dev.smartid.manual;

import dev.smartid.annotations.SmartEntity;
import dev.smartid.annotations.WhenReferenced;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
@SmartEntity(whenReferenced = WhenReferenced.REFUSE)
class Account {
  @Id Long id;
}
