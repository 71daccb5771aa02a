package bare;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.smartid.SmartId;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Trash;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

class BareTest {
  @Test
  void theBeansNeedNoOptionalLibrary() {
    for (String optional :
        List.of(
            "org.springframework.web.servlet.DispatcherServlet",
            "org.springframework.security.core.Authentication",
            "org.springframework.data.domain.Pageable",
            "com.fasterxml.jackson.databind.ObjectMapper",
            "tools.jackson.databind.ObjectMapper",
            "io.micrometer.core.instrument.MeterRegistry")) {
      assertFalse(ClassUtils.isPresent(optional, null), optional);
    }
    try (ConfigurableApplicationContext context = SpringApplication.run(Bare.class)) {
      EntityManagerFactory factory = context.getBean(EntityManagerFactory.class);
      factory.runInTransaction(em -> em.persist(new Note()));
      factory.runInTransaction(em -> em.remove(em.find(Note.class, 1L)));
      context.getBean(Trash.class).restore(SmartId.of("note", 1));

      assertEquals(3, context.getBean(History.class).versions(SmartId.of("note", 1)).size());
    }
  }
}
