package relay;

import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
@SmartEntity
public class Product {
  @Id Long id;
  String name;
}
