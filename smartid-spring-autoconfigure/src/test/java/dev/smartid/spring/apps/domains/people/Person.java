package dev.smartid.spring.apps.domains.people;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
@SmartEntity
public class Person {
  @Id @GeneratedSmartId public SmartId id;
}
