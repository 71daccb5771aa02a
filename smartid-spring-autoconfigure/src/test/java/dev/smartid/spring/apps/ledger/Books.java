package dev.smartid.spring.apps.ledger;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.SmartListener;
import dev.smartid.spring.Idempotent;
import dev.smartid.spring.SmartRepository;
import dev.smartid.spring.testing.Narayana;
import dev.smartid.spring.testing.SignIn;
import dev.smartid.testing.ManualClock;
import io.agroal.api.AgroalDataSource;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** A web application on JTA. */
@SpringBootApplication
@EnableJpaRepositories(considerNestedRepositories = true)
@Import(SignIn.class)
@RestController
public class Books {
  private final EntityManager em;

  @Entity(name = "Booking")
  @SmartEntity
  public static class Booking {
    @Id @GeneratedSmartId public SmartId id;
    public String text;

    public static Booking of(String text) {
      Booking booking = new Booking();
      booking.text = text;
      return booking;
    }
  }

  public interface Bookings
      extends JpaRepository<Booking, SmartId>, SmartRepository<Booking, SmartId> {}

  Books(EntityManager em) {
    this.em = em;
  }

  @Bean
  static AgroalDataSource dataSource(
      @Value("${spring.datasource.url}") String url,
      @Value("${spring.datasource.username}") String user,
      @Value("${spring.datasource.password}") String password) {
    return Narayana.pool(url, user, password);
  }

  @Bean
  static JtaTransactionManager transactionManager() {
    return new JtaTransactionManager(Narayana.MANAGER);
  }

  @Bean
  static ManualClock clock() {
    return new ManualClock();
  }

  @Bean
  static SmartListener noteDeletes(Bookings bookings) {
    return event -> {
      if (event.kind() == SmartEvent.Kind.TRASHED) {
        bookings.save(Booking.of("deleted " + event.id()));
      }
    };
  }

  @PostMapping("/bookings")
  @Idempotent
  @Transactional
  public ResponseEntity<String> book(@RequestParam String text) {
    Booking booking = Booking.of(text);
    em.persist(booking);
    return ResponseEntity.status(text.equals("fail") ? 503 : 201).body(booking.id.toString());
  }
}
