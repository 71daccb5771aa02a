package notes;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
@SmartEntity
public class Note {
  @Id @GeneratedSmartId SmartId id;
  String text;
}
