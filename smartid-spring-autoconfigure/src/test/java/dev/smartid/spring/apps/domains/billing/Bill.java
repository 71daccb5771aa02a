package dev.smartid.spring.apps.domains.billing;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;

@Entity
@SmartEntity
public class Bill {
  @Id @GeneratedValue public Long id;
  public SmartId payer;
}
