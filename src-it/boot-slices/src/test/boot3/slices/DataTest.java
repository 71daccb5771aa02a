package slices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.hibernate.History;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.orm.jpa.DataJpaTest;
import org.springframework.data.jpa.domain.Specification;

@DataJpaTest
class DataTest {
  @Test
  void theSliceHasTheBeansAndTheFragment(@Autowired Notes notes, @Autowired History history) {
    SmartId id = notes.saveAndFlush(new Note()).id;
    Specification<Note> byId = (root, query, criteria) -> criteria.equal(root.get("id"), id);
    notes.delete(byId);
    assertThat(notes.isTrashed(id)).isTrue();

    notes.restore(id);
    assertThat(notes.existsById(id)).isTrue();
    assertThat(history.versions(id)).as("one for the test's one transaction").hasSize(1);
  }
}
