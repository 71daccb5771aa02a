package clinic.app;

import clinic.model.Owner;
import org.springframework.data.jpa.repository.JpaRepository;

public interface Owners extends JpaRepository<Owner, Long> {}
