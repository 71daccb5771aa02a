package clinic.model;

import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.List;

@Entity
@SmartEntity
public class Owner extends BaseEntity {
  public String email;

  @OneToMany(mappedBy = "owner", cascade = CascadeType.ALL, fetch = FetchType.EAGER)
  public List<Pet> pets = new ArrayList<>();
}
