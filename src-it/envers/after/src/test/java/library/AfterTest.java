package library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.jdbc.Sql;
import org.springframework.transaction.support.TransactionTemplate;

@SpringBootTest
@Sql(statements = {"drop table book_subjects_aud", "drop table book_aud", "drop table revision"})
class AfterTest {
  @Autowired Books books;
  @Autowired History history;
  @Autowired TransactionTemplate transactions;

  @Test
  void theHistoryOutlivesEnvers() {
    SmartId tides = SmartId.of("book", 1);
    books.deleteById(1L);

    transactions.executeWithoutResult(
        status -> {
          assertThat(history.versions(tides))
              .extracting(EntityVersion::actor)
              .containsExactly("ann", "ann", "bob", null);
          assertThat(history.at(Book.class, tides, 1).orElseThrow().title).isEqualTo("Draft");
          assertThat(history.at(Book.class, tides, 2).orElseThrow().subjects)
              .containsExactly("sea");
          assertThat(history.versions(SmartId.of("book", 2)))
              .extracting(EntityVersion::status)
              .containsExactly(EntityVersion.Status.LIVE, EntityVersion.Status.DELETED);
        });
  }
}
