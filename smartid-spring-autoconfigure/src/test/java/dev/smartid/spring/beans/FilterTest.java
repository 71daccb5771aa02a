package dev.smartid.spring.beans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.spring.TimeTravel;
import dev.smartid.spring.apps.filtered.Note;
import dev.smartid.spring.apps.filtered.Notebook;
import dev.smartid.spring.apps.filtered.Notes;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.AppTest;
import dev.smartid.testing.Scratch;
import jakarta.persistence.EntityManager;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** A filter that is enabled on the transaction's entity manager. */
class FilterTest extends AppTest {
  private static final SmartId ANNS = SmartId.of("note", 1);
  private static final SmartId BOBS = SmartId.of("note", 2);

  @Override
  protected App start(Scratch empty) {
    return new App(empty, Notebook.class, App.NO_WEB);
  }

  private void asAnn(Runnable work) {
    app.inTransaction(
        () -> {
          Session session = app.bean(EntityManager.class).unwrap(Session.class);
          session.enableFilter("mine").setParameter("user", "ann");
          work.run();
        });
  }

  @Test
  void asOfRunsRepositoriesOnThePastWithTheTransactionsFilters() {
    Notes notes = app.bean(Notes.class);
    TimeTravel timeTravel = app.bean(TimeTravel.class);
    notes.saveAll(List.of(Note.of(11, "ann"), Note.of(12, "bob")));
    Instant first = Instant.now();
    notes.deleteById(11L);
    Instant second = Instant.now();
    notes.saveAll(List.of(Note.of(13, "ann"), Note.of(14, "ann")));
    List<Long> keys = List.of(11L, 12L, 13L, 14L);

    long notesThen = timeTravel.asOf(first, () -> notes.count());
    assertThat(notesThen).isEqualTo(2);

    assertThat(timeTravel.asOf(first, () -> notes.findAll(PageRequest.of(0, 1))).getTotalElements())
        .isEqualTo(2);
    assertThat(
            timeTravel.asOf(
                first, () -> List.of(timeTravel.asOf(second, notes::count), notes.count())))
        .containsExactly(1L, 2L);
    asAnn(
        () -> {
          assertThat(timeTravel.asOf(first, () -> notes.findAllById(keys))).hasSize(1);
          assertThat(notes.findAllById(keys)).hasSize(2);
        });

    TransactionTemplate apart = new TransactionTemplate(app.bean(PlatformTransactionManager.class));
    apart.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    List<Supplier<Object>> refused =
        List.of(
            () -> notes.save(Note.of(15, "ann")),
            () -> notes.findById(11L).orElseThrow().author = "eve",
            () -> apart.execute(status -> notes.count()),
            () -> new JdbcTemplate(app.bean(DataSource.class)).queryForList("select id from note"));
    for (Supplier<Object> work : refused) {
      assertThatThrownBy(() -> timeTravel.asOf(first, work))
          .isInstanceOf(SmartIdException.class)
          .hasMessageContaining("past");
    }
    assertThatThrownBy(() -> timeTravel.asOf(Instant.EPOCH, notes::count))
        .isInstanceOf(HistoryUnavailableException.class);
    notes.deleteAllById(keys);
    keys.forEach(key -> app.bean(SmartMaintenance.class).erase(SmartId.of("note", key)));
  }

  @Test
  void reachesTheBeansAndTheRepository() {
    History history = app.bean(History.class);
    Trash trash = app.bean(Trash.class);
    Notes notes = app.bean(Notes.class);
    notes.saveAll(List.of(Note.of(1, "ann"), Note.of(2, "bob")));
    notes.deleteAll();
    Pageable page = PageRequest.of(0, 10);

    asAnn(
        () -> {
          assertThat(history.versions(BOBS)).isEmpty();
          assertThat(history.find(VersionQuery.all(), Paging.oldest(10)))
              .extracting(EntityVersion::id)
              .containsExactly(ANNS, ANNS);
          assertThat(trash.contains(BOBS)).isFalse();
          assertThat(trash.list(Note.class)).extracting(TrashEntry::id).containsExactly(ANNS);
          assertThat(notes.findVersions(1L, page)).hasSize(2);
          assertThat(notes.findVersions(2L, page)).isEmpty();
          assertThat(notes.findVersion(2L, 1)).isEmpty();
          assertThat(notes.isTrashed(2L)).isFalse();
          assertThat(notes.findTrashed(page)).extracting(TrashEntry::id).containsExactly(ANNS);
        });
    assertThatThrownBy(() -> asAnn(() -> notes.restore(2L))).isInstanceOf(UnknownIdException.class);

    assertThat(history.versions(BOBS)).hasSize(2);
    assertThat(notes.findTrashed(page)).hasSize(2);
  }
}
