package clinic.app;

import clinic.model.Owner;
import dev.smartid.spring.SmartRepository;
import org.springframework.data.jpa.repository.JpaRepository;

public interface Owners extends JpaRepository<Owner, Long>, SmartRepository<Owner, Long> {}
