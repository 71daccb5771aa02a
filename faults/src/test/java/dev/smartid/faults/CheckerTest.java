package dev.smartid.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.faults.app.Operation;
import dev.smartid.faults.app.Reply;
import dev.smartid.faults.app.Reply.Result;
import dev.smartid.faults.app.Request;
import dev.smartid.faults.app.Shop;
import java.util.EnumSet;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The checker passes honest work, and finds each kind of damage that is then done with SQL. */
class CheckerTest {
  private final Shop shop = Shop.create("jdbc:h2:mem:" + UUID.randomUUID());
  private final Ledger ledger = new Ledger();
  private final Request transfer = Request.of(Operation.TRANSFER, 0, 1, 5);
  private final Request payment = Request.of(Operation.PAY, 77, 2, 30);
  private final Request mistake = Request.of(Operation.MISTAKE, 1, 0, 4);
  private final Request undo = mistake.undo();

  @BeforeEach
  void work() {
    send(Request.of(Operation.SET_UP, 0, 0, 1000));
    send(transfer);
    send(payment);
    send(payment.again());
    for (Operation operation : EnumSet.complementOf(EnumSet.of(Operation.SET_UP, Operation.UNDO))) {
      send(Request.of(operation, 0, 1, 9));
    }
    send(Request.of(Operation.TOGGLE, 0, 0, 9));
    send(Request.of(Operation.EDIT, 0, 1, 151));
    send(Request.of(Operation.TAG, 0, 1, 9));
    send(Request.of(Operation.STOCK, 1, 0, 9));
    send(mistake);
    send(undo);
    send(undo.again());
    assertThat(findings()).isEmpty();
  }

  @AfterEach
  void close() {
    shop.close();
  }

  @Test
  void findsAMissingVersionThatVerifyCannotSee() {
    sql(
        "delete from smartid_history where entity_id = 'account@0' and actor = '%s'"
            .formatted(transfer.attempt()));
    assertThat(findings())
        .anyMatch(finding -> finding.startsWith("Missing version: " + transfer.attempt()))
        .contains("Gap before version 3 of account@0.")
        .noneMatch(finding -> finding.startsWith("verify"));
  }

  @Test
  void findsTheVersionsOfATransactionThatDidNotCommit() {
    Request lost = Request.of(Operation.STATELESS, 5, 0, 1);
    shop.handle(lost);
    ledger.note(lost, new Reply(lost.attempt(), Result.IN_DOUBT, ""));
    assertThat(findings()).isEmpty();
    sql("delete from Receipt where attempt = '%s'".formatted(lost.attempt()));
    assertThat(findings())
        .containsExactly(
            "Extra version: no commit accounts for version 2 of account@5, by "
                + lost.attempt()
                + ".");
  }

  @Test
  void findsASecondVersionByOneTransaction() {
    sql(
        """
        insert into smartid_history (entity_id, tenant, version_number, entity_type, change_number, changed_at, actor, block_number, action, state)
        select entity_id, tenant, 2, entity_type, change_number, changed_at, actor, block_number, action, state
        from smartid_history where entity_id = 'account@5'
        """);
    assertThat(findings())
        .anyMatch(
            finding ->
                finding.startsWith("Extra version: no commit accounts for version 2 of account@5"));
  }

  @Test
  void findsAPaymentThatWasMadeTwice() {
    sql("delete from Payment where reference = 77");
    send(payment.again());
    assertThat(findings()).contains("Double payment: 77 has 2 charges and 1 rows.");
  }

  @Test
  void findsAnAcknowledgedUndoThatTookNothingBack() {
    sql("update Receipt set effects = '[]' where attempt = '%s'".formatted(undo.attempt()));
    assertThat(findings()).contains("Lost undo: no commit took back " + mistake.attempt() + ".");
  }

  @Test
  void findsAVersionWithAnotherStateOrTime() {
    sql(
        "update smartid_history set state = '{\"amount\":1}', change_number = 7 where entity_id = 'account@1' and version_number = 2");
    assertThat(findings())
        .anyMatch(finding -> finding.startsWith("Wrong version: version 2 of account@1"))
        .anyMatch(finding -> finding.startsWith("Split change"));
  }

  @Test
  void findsARowThatDiffersFromItsLastVersion() {
    // The triggers take a write that sets the counter for the library's own.
    sql("update Account set amount = 0, smartid_version = smartid_version + 1 where id = 5");
    assertThat(findings()).singleElement().asString().startsWith("verify() is not clean");
  }

  @Test
  void findsACapturedWriteThatNoCommitAccountsFor() {
    sql("update Account set amount = 0 where id = 5");
    assertThat(findings()).singleElement().asString().startsWith("Extra version");
  }

  @Test
  void findsALiveChildOfATrashedParent() {
    sql("delete from smartid_history where entity_id = 'note@ticket@0' and trash_mark is not null");
    assertThat(findings()).contains("Orphan: note@ticket@0 is live, and its parent is not.");
  }

  @Test
  void findsARecordOfTheTrashThatIsMissingOrWrong() {
    sql("delete from smartid_trash where entity_id = 'draft@0'");
    sql("update smartid_trash set actor = 'other' where entity_id = 'ticket@0'");
    assertThat(findings())
        .anyMatch(finding -> finding.startsWith("Trash: draft@0 has the record null"))
        .anyMatch(finding -> finding.startsWith("Trash: ticket@0"));
  }

  @Test
  void findsAnOldVersionThatLacksALargeValue() {
    sql(
        "delete from smartid_history_parts where entity_id = 'purchase@0' and field_path = 'terms' and since_version = 1");
    assertThat(findings())
        .contains("Damaged: the large fields of version 1 of purchase@0 do not match its amount.");
  }

  @Test
  void findsAPartThatARollbackLeftBehind() {
    sql(
        """
        insert into smartid_history_parts (entity_id, tenant, field_path, item, piece, since_version, until_version, content)
        values ('purchase@5', '', 'terms', 0, 0, 2, 3, 'lost')
        """);
    assertThat(findings()).singleElement().asString().startsWith("Stray part");
  }

  @Test
  void findsRepliesThatTheDatabaseContradicts() {
    Request lost = transfer.again();
    ledger.note(lost, new Reply(lost.attempt(), Result.ACKNOWLEDGED, ""));
    Request victim = transfer.again();
    shop.handle(victim);
    ledger.note(victim, new Reply(victim.attempt(), Result.DEADLOCK, ""));
    send(Request.of(Operation.TRANSFER, Request.ACCOUNTS, 0, 1));
    assertThat(findings())
        .map(finding -> finding.substring(0, finding.indexOf(' ')))
        .containsExactly("Lost", "Phantom", "Unexpected");
  }

  @Test
  void aTrialThatLeftSomethingOutProvesNothing() {
    Evidence evidence = Evidence.read(shop.factory());
    EnumSet.complementOf(EnumSet.of(Fault.CRASH)).forEach(ledger::happened);
    assertThat(Checker.gaps(ledger, evidence, 1))
        .containsExactly(
            "Too few servers killed: 0 of 1.", "Too few commits acknowledged: 31 of 480.");
    assertThat(Checker.gaps(new Ledger(), evidence, 1)).contains("No PAY took effect.");
  }

  private void send(Request request) {
    ledger.note(request, shop.handle(request));
  }

  private void sql(String statement) {
    shop.factory()
        .inTransaction(
            session ->
                assertThat(session.createNativeMutationQuery(statement).executeUpdate()).isOne());
  }

  private List<String> findings() {
    return Checker.findings(ledger, Evidence.read(shop.factory()));
  }
}
