package dev.smartid.hibernate.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.retention.RetentionTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rows that SQL has moved to the trash under one value, as when a deleted flag is adopted. */
class AdoptedFlagTest extends RetentionTest {
  @Entity(name = "Bill")
  @SmartEntity
  static class Bill {
    @Id Long id;

    @OneToMany(mappedBy = "bill", cascade = CascadeType.ALL)
    List<Item> items = new ArrayList<>();
  }

  @Entity(name = "Item")
  @SmartEntity
  static class Item {
    @Id Long id;
    @ManyToOne Bill bill;
  }

  @BeforeEach
  void flagEveryRow() {
    unit.sql("insert into Bill (id, smartid_trashed) values (1, 1), (2, 1)");
    unit.sql("insert into Item (id, bill_id, smartid_trashed) values (1, 1, 1), (2, 2, 1)");
    maintenance().baseline();
  }

  @Test
  void restoreReturnsOnlyWhatTheEntityCascadesTo() {
    failure(RestoreConflictException.class, em -> smart(em).trash().restore(SmartId.of("item", 1)));
    restore(SmartId.of("bill", 1));
    assertThat(query("select id from Bill")).isEqualTo(List.of(1L));
    assertThat(query("select id from Item")).isEqualTo(List.of(1L));
  }

  @Test
  void eraseWithCascadeTakesNoMore() {
    assertThat(maintenance().withCascade().erase(SmartId.of("bill", 1)).erased())
        .containsExactly(SmartId.of("bill", 1), SmartId.of("item", 1));
  }
}
