package dev.smartid.spring.data;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.History;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.PreUpdate;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.springframework.data.annotation.CreatedBy;
import org.springframework.data.annotation.LastModifiedBy;
import org.springframework.data.annotation.LastModifiedDate;

/** What Spring Data's auditing stamps on each update is nobody's change. */
class AuditingTest extends DatabaseTest {
  @Retention(RetentionPolicy.RUNTIME)
  @LastModifiedBy
  @interface Editor {}

  @Embeddable
  static class Stamps {
    @CreatedBy String author = "ann";
    @Editor String editor = "ann";
  }

  @Entity(name = "Article")
  @SmartEntity
  static class Article {
    @Id Long id = 1L;
    String title = "Draft";
    @LastModifiedDate Instant modified = Instant.EPOCH;
    @LastModifiedBy String modifier = "ann";
    @Embedded Stamps stamps = new Stamps();

    /** As the auditing listener does. */
    @PreUpdate
    void stamp() {
      modified = modified.plusSeconds(1);
      modifier = "bob";
      stamps.editor = "bob";
    }
  }

  @Test
  void aDiffAndBlameLeaveTheStampsOut() {
    SmartId id = save(new Article());
    edit(Article.class, id, article -> article.title = "Final");

    tx(
        em -> {
          History history = smart(em).history();
          assertThat(history.diff(id, 1, 2)).containsExactly(new Change("title", "Draft", "Final"));
          assertThat(history.blame(id)).containsOnlyKeys("title", "stamps.author");
          assertThat(history.at(Article.class, id, 2).orElseThrow().modifier).isEqualTo("bob");
          assertThat(history.changes(id, "modifier")).hasSize(2);
        });
  }
}
