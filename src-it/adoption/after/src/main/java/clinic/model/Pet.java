package clinic.model;

import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.ManyToOne;

@Entity
@SmartEntity
public class Pet extends BaseEntity {
  public String name;
  @ManyToOne public Owner owner;
}
