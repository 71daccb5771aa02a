package dev.smartid.samples.crm.messages;

import dev.smartid.SmartId;
import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;

/** A {@link SmartId} is a key and a query parameter like any other. */
public interface Messages extends JpaRepository<Message, SmartId> {
  List<Message> findByAboutOrderBySentAtDesc(SmartId about);
}
