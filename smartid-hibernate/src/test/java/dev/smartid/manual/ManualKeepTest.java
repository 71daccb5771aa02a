package dev.smartid.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.junit.jupiter.api.Test;

/** The manual's example of a real delete. */
class ManualKeepTest extends DatabaseTest {
  @Entity(name = "Voucher")
  @SmartEntity(keep = Keep.HISTORY)
  static class Voucher {
    @Id Long id = 1L;
    String code = "SPRING";
  }

  @Test
  void aDeletedEntityIsInItsLastVersion() {
    SmartId id = save(new Voucher());
    tx(
        em -> {
          History history = smart(em).history();
          em.remove(em.find(Voucher.class, 1L));

          EntityVersion last = history.versions(id, Paging.newest(1)).get(0);
          assertThat(last.status()).isEqualTo(EntityVersion.Status.DELETED);
          Voucher gone = history.at(Voucher.class, id, last.number()).orElseThrow();
          assertThat(gone.code).isEqualTo("SPRING");
        });

    assertThat(failure(UnknownIdException.class, em -> smart(em).trash().restore(id)).id())
        .isEqualTo(id);
    assertThat(
            failure(
                    UnknownIdException.class,
                    em -> smart(em).history().revert(Voucher.class, id, 1))
                .id())
        .isEqualTo(id);
  }
}
