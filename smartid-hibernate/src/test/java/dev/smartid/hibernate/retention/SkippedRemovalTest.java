package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.Database;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.sql.Connection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A trigger can keep a write from happening without an error. No report may claim it then. */
public class SkippedRemovalTest extends RetentionTest {
  @Entity(name = "Member")
  @SmartEntity
  @Retain(versions = 1, trashed = "P1D")
  static class Member {
    @Id Long id = 1L;
    String name = "Zoe";
    int age = 44;
    @ElementCollection Set<String> phones = new HashSet<>(Set.of("123"));
  }

  /** Keeps the old values of a row, as H2 has its triggers in Java. */
  public static class KeepValues implements org.h2.api.Trigger {
    @Override
    public void fire(Connection connection, Object[] before, Object[] after) {
      System.arraycopy(before, 0, after, 0, before.length);
    }
  }

  private static final SmartId ID = SmartId.of("member", 1);

  @BeforeEach
  void saveMember() {
    save(new Member());
    edit(Member.class, ID, member -> member.name = "Zoë");
  }

  private void refusedUnder(String table, List<String> trigger, String write, Runnable removal) {
    List<String> before = dump();
    events.clear();
    trigger.forEach(unit::sql);
    try {
      assertThatThrownBy(removal::run)
          .isInstanceOf(SmartIdException.class)
          .hasMessageContainingAll("did not " + write, "member@1", "trigger");
    } finally {
      unit.sql("drop trigger veto" + (database == Database.POSTGRESQL ? " on " + table : ""));
    }
    assertThat(dump()).isEqualTo(before);
    assertThat(events).isEmpty();
  }

  private static List<String> returning(String row, String event, String table) {
    return List.of(
        "create or replace function veto() returns trigger language plpgsql as 'begin return "
            + row
            + "; end'",
        "create trigger veto before %s on %s for each row execute function veto()"
            .formatted(event, table));
  }

  private void skipping(String event, String table, String write, Runnable removal) {
    assumeTrue(database == Database.POSTGRESQL, "Only PostgreSQL lets a trigger skip a row.");
    refusedUnder(table, returning("null", event, table), write, removal);
  }

  private void keeping(String table, String column, String write, Runnable removal) {
    String start = "create trigger veto before update on " + table + " for each row ";
    refusedUnder(
        table,
        switch (database) {
          case H2 -> List.of(start + "call '" + KeepValues.class.getName() + "'");
          case POSTGRESQL -> returning("old", "update", table);
          case MARIADB, MYSQL -> List.of(start + "set new.%1$s = old.%1$s".formatted(column));
        },
        write,
        removal);
  }

  @Test
  void aRowThatIsNotDeletedFailsTheEraseAndThePurge() {
    remove(ID);
    days(2);
    for (String table : List.of("Member", "Member_phones", "smartid_history")) {
      skipping("delete", table, "delete", () -> maintenance().erase(ID));
      skipping("delete", table, "delete", () -> maintenance().purge());
    }
  }

  @Test
  void aVersionThatIsNotDeletedFailsThePrune() {
    skipping("delete", "smartid_history", "delete the old versions", () -> maintenance().prune());
  }

  @Test
  void aWriteThatIsSkippedFailsTheRedaction() {
    skipping("delete", "Member_phones", "delete", () -> maintenance().redact(ID, "phones"));
    skipping(
        "update", "smartid_history", "update the versions", () -> maintenance().redact(ID, "name"));
    skipping(
        "update",
        "smartid_history",
        "update the versions",
        () -> maintenance().redactHistory("member", "name"));
  }

  @Test
  void aValueThatATriggerKeepsFailsTheRedaction() {
    keeping("Member", "name", "clear 'name'", () -> maintenance().redact(ID, "name"));
    keeping("Member", "age", "clear 'age'", () -> maintenance().redact(ID, "age"));
    maintenance().redact(ID, "name", "age");
    assertThat(maintenance().redact(ID, "name", "age").versions()).isZero();
  }

  @Test
  void aStateThatATriggerKeepsFailsTheRedaction() {
    keeping(
        "smartid_history", "state", "update the versions", () -> maintenance().redact(ID, "name"));
    keeping(
        "smartid_history",
        "state",
        "update the versions",
        () -> maintenance().redactHistory("member", "name"));
  }
}
