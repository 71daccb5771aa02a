package slices;

import dev.smartid.SmartId;
import dev.smartid.spring.SmartRepository;
import org.springframework.data.jpa.repository.JpaRepository;

public interface Notes extends JpaRepository<Note, SmartId>, SmartRepository<Note, SmartId> {}
