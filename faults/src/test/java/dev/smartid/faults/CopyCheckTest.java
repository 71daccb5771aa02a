package dev.smartid.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.faults.app.Copier;
import dev.smartid.faults.app.CopyCheck;
import dev.smartid.faults.app.Operation;
import dev.smartid.faults.app.Request;
import dev.smartid.faults.app.Shop;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The check passes a copy that has caught up, and finds one that has not, or that is damaged. */
class CopyCheckTest {
  @Test
  void findsWhatTheFeedHasSkippedOrRepeated() {
    try (Shop shop = Shop.create("jdbc:h2:mem:" + UUID.randomUUID())) {
      Copier copier = new Copier(shop);
      shop.handle(Request.of(Operation.SET_UP, 0, 0, 1000));
      copier.catchUp();
      assertThat(CopyCheck.findings(shop)).isEmpty();

      shop.handle(Request.of(Operation.TRANSFER, 0, 1, 5));
      assertThat(CopyCheck.findings(shop))
          .contains(
              "Copy: account@0 has the amount 1000, and its row 995.",
              "Copy: account@1 is not as in its last version.");

      shop.factory()
          .inTransaction(
              session ->
                  session
                      .createNativeMutationQuery(
                          "update FeedCopy set lastNumber = 2 where id = 'account@0'")
                      .executeUpdate());
      copier.catchUp();
      assertThat(CopyCheck.findings(shop))
          .containsExactly("Copy: 1 versions of account@0 came twice, or out of turn.");
    }
  }
}
