package dev.smartid.spring.beans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.spring.apps.filtered.Note;
import dev.smartid.spring.apps.filtered.Notebook;
import dev.smartid.spring.apps.filtered.Notes;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.AppTest;
import dev.smartid.testing.Scratch;
import jakarta.persistence.EntityManager;
import java.util.List;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;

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
