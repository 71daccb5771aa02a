package clinic.model;

import jakarta.persistence.Entity;
import jakarta.persistence.ManyToOne;

@Entity
public class Pet extends BaseEntity {
  public String name;
  @ManyToOne public Owner owner;
}
