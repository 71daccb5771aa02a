package dev.smartid.spring.apps.shop;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Version;

@Entity
@SmartEntity
public class Item {
  @Id @GeneratedSmartId public SmartId id;
  @Version public long revision;
  @ManyToOne public Invoice invoice;
}
