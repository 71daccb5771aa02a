package dev.smartid.spring.apps.till;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.spring.Idempotent;
import dev.smartid.spring.testing.SignIn;
import dev.smartid.testing.ManualClock;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The application whose stored responses are pinned for each release. */
@SpringBootApplication
@Import(SignIn.class)
@RestController
public class Till {
  private final EntityManager em;

  @Entity(name = "Sale")
  @SmartEntity
  public static class Sale {
    @Id @GeneratedSmartId SmartId id;
  }

  Till(EntityManager em) {
    this.em = em;
  }

  /** Starts at the same time in every run, so that no stored response has expired. */
  @Bean
  static ManualClock clock() {
    return new ManualClock();
  }

  @PostMapping("/sales")
  @Idempotent
  ResponseEntity<String> sell(
      @RequestParam(defaultValue = "201") int status,
      @RequestParam(defaultValue = "1") int copies) {
    Sale sale = new Sale();
    em.persist(sale);
    return ResponseEntity.status(status)
        .header("Location", "/sales/" + sale.id)
        .header("Content-Type", "text/plain;charset=UTF-8")
        .body(("Reçu " + sale.id).repeat(copies));
  }
}
