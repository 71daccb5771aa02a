package slices;

import dev.smartid.SmartId;
import dev.smartid.spring.SmartRepository;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.JpaSpecificationExecutor;
import org.springframework.data.repository.history.RevisionRepository;

public interface Notes
    extends JpaRepository<Note, SmartId>,
        JpaSpecificationExecutor<Note>,
        SmartRepository<Note, SmartId>,
        RevisionRepository<Note, SmartId, Long> {
  long countByIdNotNull();
}
