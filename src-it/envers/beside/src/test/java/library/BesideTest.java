package library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.envers.EnversImport;
import dev.smartid.envers.EnversImportReport;
import dev.smartid.hibernate.ActorSource;
import dev.smartid.hibernate.SmartMaintenance;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;

@SpringBootTest
class BesideTest {
  private static final Logger log = LoggerFactory.getLogger(BesideTest.class);

  @Autowired Books books;
  @Autowired EntityManagerFactory entityManagerFactory;
  @Autowired SmartMaintenance maintenance;

  @TestConfiguration
  static class Actors {
    @Bean
    ActorSource actors() {
      return () -> "bob";
    }
  }

  @Test
  void bothRecordUntilTheImport() {
    Book book = books.findById(1L).orElseThrow();
    book.title = "Tides, revised";
    books.save(book);

    EnversImport envers = EnversImport.of(entityManagerFactory).withActorFrom("username");
    EnversImportReport plan = envers.dryRun().run();

    EnversImportReport report = envers.onProgress(step -> log.info("{}", step)).run();

    assertThat(plan).isEqualTo(new EnversImportReport(2, 4, 0, List.of(), List.of()));
    assertThat(report).isEqualTo(plan);
    assertThat(maintenance.verify().isClean()).isTrue();
  }
}
