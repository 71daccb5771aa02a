package bare;

import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
@SmartEntity
public class Note {
  @Id Long id = 1L;
}
