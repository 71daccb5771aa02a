package dev.smartid.faults;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.faults.Evidence.Version;
import dev.smartid.faults.app.Effect;
import dev.smartid.faults.app.LargeFields;
import dev.smartid.faults.app.Operation;
import dev.smartid.faults.app.Reply.Result;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compares what the clients were told with what the database holds. */
final class Checker {
  private final Ledger ledger;
  private final Evidence evidence;
  private final List<String> findings = new ArrayList<>();

  private Checker(Ledger ledger, Evidence evidence) {
    this.ledger = ledger;
    this.evidence = evidence;
  }

  /** Returns a line for each broken promise. */
  static List<String> findings(Ledger ledger, Evidence evidence) {
    Checker checker = new Checker(ledger, evidence);
    checker.checkCommits();
    checker.checkNoVersionIsMissing();
    evidence.histories().values().forEach(checker::checkHistory);
    checker.checkTrash();
    checker.checkLargeFields();
    checker.checkPayments();
    checker.checkUndos();
    checker.checkNotes();
    if (!evidence.verified().isClean() || evidence.verified().withoutHistory() > 0) {
      checker.findings.add("verify() is not clean: " + evidence.verified());
    }
    return checker.findings;
  }

  /** Returns a line for each thing that a trial failed to try, and so proves nothing about. */
  static List<String> gaps(Ledger ledger, Evidence evidence, int rounds) {
    Checker checker = new Checker(ledger, evidence);
    for (Fault fault : Fault.values()) {
      if (ledger.count(fault) < rounds) {
        checker.found("Too few %s: %d of %d.", fault.title, ledger.count(fault), rounds);
      }
    }
    long commits = 2L * Trial.COMMITS * Fault.values().length * rounds;
    if (ledger.count(Result.ACKNOWLEDGED) < commits) {
      checker.found(
          "Too few commits acknowledged: %d of %d.", ledger.count(Result.ACKNOWLEDGED), commits);
    }
    Set<Operation> untried = EnumSet.allOf(Operation.class);
    ledger.entries().stream()
        .filter(entry -> entry.is(Result.ABANDONED) || !checker.effectsOf(entry).isEmpty())
        .forEach(entry -> untried.remove(entry.request().operation()));
    untried.forEach(operation -> checker.found("No %s took effect.", operation));
    Set<String> large =
        evidence.parts().stream()
            .filter(part -> part.since() > 1)
            .map(Evidence.Part::path)
            .collect(toSet());
    if (!large.containsAll(List.of("terms", "serials"))) {
      checker.found("Too few large fields changed: only %s.", large);
    }
    return checker.findings;
  }

  private void checkCommits() {
    Set<String> unexplained = new HashSet<>(evidence.committed().keySet());
    for (Ledger.Entry entry : ledger.entries()) {
      Result result = entry.reply().result();
      boolean committed = unexplained.remove(entry.request().attempt());
      if (result == Result.UNEXPECTED) {
        found("Unexpected failure of %s: %s", entry.request(), entry.reply().detail());
      } else if (result == Result.ACKNOWLEDGED && !committed) {
        found("Lost commit: %s was acknowledged.", entry.request());
      } else if (committed && !result.mayHaveCommitted()) {
        found("Phantom commit: %s ended as %s.", entry.request(), result);
      }
    }
    unexplained.forEach(attempt -> found("Phantom commit: nobody sent %s.", attempt));
  }

  private void checkNoVersionIsMissing() {
    Map<String, List<Version>> byAttempt =
        evidence.versions().collect(groupingBy(Version::attempt));
    evidence
        .committed()
        .forEach(
            (attempt, effects) -> {
              List<Version> own = byAttempt.getOrDefault(attempt, List.of());
              for (Effect effect : effects) {
                if (effect.required()
                    && own.stream()
                        .noneMatch(version -> version.entity().equals(effect.entity()))) {
                  found("Missing version: %s committed %s.", attempt, effect);
                }
              }
              if (own.stream().map(Version::change).distinct().count() > 1) {
                found("Split change: %s differ in change id or time.", own);
              }
            });
  }

  private void checkHistory(List<Version> versions) {
    Set<String> attempts = new HashSet<>();
    Version before = null;
    for (Version version : versions) {
      if (version.number() != (before == null ? 1 : before.number() + 1)) {
        found("Gap before %s.", version);
      }
      boolean statusChanged = before == null || before.status() != version.status();
      long added = version.amount() - (before == null ? 0 : before.amount());
      Effect effect =
          evidence.committed().getOrDefault(version.attempt(), List.of()).stream()
              .filter(
                  one -> one.entity().equals(version.entity()) && (one.required() || statusChanged))
              .findFirst()
              .orElse(null);
      if (effect == null || !attempts.add(version.attempt())) {
        found("Extra version: no commit accounts for %s, by %s.", version, version.attempt());
      } else if (effect.status() != version.status() || effect.added() != added) {
        found(
            "Wrong version: %s is %s and adds %d, but its commit made %s.",
            version, version.status(), added, effect);
      }
      before = version;
    }
  }

  /** The trash has a record of each entity whose last version is trashed, and of no other. */
  private void checkTrash() {
    Set<String> entities = new HashSet<>(evidence.histories().keySet());
    entities.addAll(evidence.trash().keySet());
    for (String entity : entities) {
      Evidence.Deletion expected = lastVersion(entity).map(Version::deletion).orElse(null);
      Evidence.Deletion recorded = evidence.trash().get(entity);
      if (!Objects.equals(expected, recorded)) {
        found("Trash: %s has the record %s, instead of %s.", entity, recorded, expected);
      }
    }
  }

  private void checkLargeFields() {
    evidence
        .versions()
        .filter(version -> version.entity().startsWith("purchase@") && !hasItsLargeFields(version))
        .forEach(
            version -> found("Damaged: the large fields of %s do not match its amount.", version));
    for (Evidence.Part part : evidence.parts()) {
      long last = lastVersion(part.entity()).map(Version::number).orElse(0L);
      boolean open = part.until() == Long.MAX_VALUE;
      if (part.since() > last || part.since() >= part.until() || (!open && part.until() > last)) {
        found("Stray part: no committed version accounts for %s.", part);
      }
    }
  }

  private static boolean hasItsLargeFields(Version purchase) {
    List<Long> serials = new ArrayList<>();
    purchase.document().path("serials").forEach(serial -> serials.add(serial.asLong()));
    Set<Long> expected = LargeFields.serials(purchase.amount());
    return purchase.document().path("terms").asText().equals(LargeFields.terms(purchase.amount()))
        && serials.size() == expected.size()
        && serials.containsAll(expected);
  }

  /** A payment is made by a commit that charges an account for it. */
  private void checkPayments() {
    Map<Long, Long> rows =
        evidence.payments().stream().collect(groupingBy(reference -> reference, counting()));
    ledger.entries().stream()
        .filter(entry -> entry.request().operation() == Operation.PAY)
        .collect(groupingBy(entry -> entry.request().subject()))
        .forEach(
            (reference, attempts) -> {
              long charges = attempts.stream().filter(entry -> !effectsOf(entry).isEmpty()).count();
              long stored = rows.getOrDefault(reference, 0L);
              if (charges > 1 || stored > 1) {
                found("Double payment: %d has %d charges and %d rows.", reference, charges, stored);
              } else if (charges != stored
                  || (stored == 0
                      && attempts.stream().anyMatch(entry -> entry.is(Result.ACKNOWLEDGED)))) {
                found("Lost payment: %d has %d charges and %d rows.", reference, charges, stored);
              }
            });
  }

  /** A mistake is taken back by one commit at most, and by one if an undo was acknowledged. */
  private void checkUndos() {
    ledger.entries().stream()
        .filter(entry -> entry.request().operation() == Operation.UNDO)
        .collect(groupingBy(entry -> entry.request().undone()))
        .forEach(
            (mistake, attempts) -> {
              long undos = attempts.stream().filter(entry -> !effectsOf(entry).isEmpty()).count();
              if (undos > 1) {
                found("Double undo: %d commits took back %s.", undos, mistake);
              } else if (undos == 0
                  && attempts.stream().anyMatch(entry -> entry.is(Result.ACKNOWLEDGED))) {
                found("Lost undo: no commit took back %s.", mistake);
              }
            });
  }

  private void checkNotes() {
    for (String entity : evidence.histories().keySet()) {
      SmartId id = SmartId.parse(entity);
      if (id.type().equals("note") && isLive(id) && !isLive(id.parent().orElseThrow())) {
        found("Orphan: %s is live, and its parent is not.", id);
      }
    }
  }

  private boolean isLive(SmartId id) {
    return lastVersion(id.toString()).filter(version -> version.deletion() == null).isPresent();
  }

  private Optional<Version> lastVersion(String entity) {
    return Optional.ofNullable(evidence.histories().get(entity))
        .map(versions -> versions.get(versions.size() - 1));
  }

  private List<Effect> effectsOf(Ledger.Entry entry) {
    return evidence.committed().getOrDefault(entry.request().attempt(), List.of());
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void found(String format, @Nullable Object... values) {
    findings.add(format.formatted(values));
  }
}
