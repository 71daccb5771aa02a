package library;

import dev.smartid.annotations.Keep;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import java.util.HashSet;
import java.util.Set;

@Entity
@SmartEntity(keep = Keep.HISTORY)
public class Book {
  @Id Long id;
  String title;
  @NotVersioned int views;

  @ElementCollection(fetch = FetchType.EAGER)
  Set<String> subjects = new HashSet<>();
}
