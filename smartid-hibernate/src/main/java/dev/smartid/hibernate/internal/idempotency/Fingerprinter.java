package dev.smartid.hibernate.internal.idempotency;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.model.Derivation;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.jspecify.annotations.Nullable;

/** Takes the {@link Fingerprint} of one entity, and compares it with an earlier one. */
final class Fingerprinter {
  private final SharedSessionContractImplementor session;
  private final ComparedFields compared;
  private final Derivation derivation;
  private final SmartId key;
  private final Object entity;
  private final List<AttributeMapping> fields;

  Fingerprinter(
      SharedSessionContractImplementor session,
      ComparedFields compared,
      Derivation derivation,
      SmartId key,
      Object entity) {
    this.session = session;
    this.compared = compared;
    this.derivation = derivation;
    this.key = key;
    this.entity = entity;
    this.fields =
        compared.of(session.getEntityPersister(null, entity)).stream()
            .filter(
                field ->
                    field.kind() != ComparedFields.Kind.ID
                        && field.kind() != ComparedFields.Kind.NOT_VERSIONED
                        && !derivation.fixes(field.name())
                        && !derivation.ignores(field.name()))
            .map(ComparedFields.Field::attribute)
            .filter(
                field ->
                    Hibernate.isPropertyInitialized(entity, field.getAttributeName())
                        && !(field.isPluralAttributeMapping()
                            && !Hibernate.isInitialized(field.getValue(entity))))
            .toList();
  }

  Fingerprint take() {
    return add(Fingerprint.NONE, field -> field.getValue(entity), false);
  }

  /** Like {@link #take()}, of a state that the entity had. */
  Fingerprint take(@Nullable Object[] state) {
    return add(Fingerprint.NONE, field -> state[field.getStateArrayPosition()], false);
  }

  /** Also accepts each field as it is once the entity has been persisted, but not inserted. */
  Fingerprint addPersisted(Fingerprint given) {
    return add(given, field -> field.getValue(entity), true);
  }

  private Fingerprint add(
      Fingerprint earlier, Function<AttributeMapping, @Nullable Object> values, boolean persisted) {
    Map<String, Set<String>> forms = new TreeMap<>();
    BiConsumer<String, String> add =
        (path, entry) -> forms.computeIfAbsent(path, absent -> new LinkedHashSet<>()).add(entry);
    earlier.entries().forEach((path, all) -> all.forEach(entry -> add.accept(path, entry)));
    Set<String> covered = new TreeSet<>(Objects.requireNonNullElse(earlier.covered(), Set.of()));
    Coverage coverage = Coverage.recording(derivation, covered);
    SealedValues sealed = new SealedValues(earlier);
    for (AttributeMapping field : fields) {
      String name = field.getAttributeName();
      if (!persisted || forms.containsKey(name)) {
        add.accept(name, digest(field, values.apply(field), coverage, sealed, persisted));
      }
    }
    sealed.forEach(add);
    Map<String, List<String>> entries = new TreeMap<>();
    forms.forEach((path, all) -> entries.put(path, List.copyOf(all)));
    return new Fingerprint(entries, covered);
  }

  /**
   * The fields in which the entity is none of what a first call had. Those it lacks are left out.
   */
  List<String> differencesFrom(Fingerprint first) {
    SealedValues sealed = new SealedValues(first);
    Set<String> covered = first.covered();
    List<String> different = new ArrayList<>();
    for (AttributeMapping field : fields) {
      List<String> forms = first.entries().get(field.getAttributeName());
      if (forms == null) {
        continue;
      }
      Predicate<Coverage> matches =
          coverage ->
              forms.contains(digest(field, field.getValue(entity), coverage, sealed, false));
      if (!(covered == null
          ? UnlistedCoverage.anyMatch(matches)
          : matches.test(Coverage.listed(covered)))) {
        different.add(field.getAttributeName());
      }
    }
    return different;
  }

  private String digest(
      AttributeMapping field,
      @Nullable Object value,
      Coverage coverage,
      SealedValues sealed,
      boolean persisted) {
    return new FieldDigest(session, compared, coverage, sealed, persisted)
        .of(key, entity, field, value);
  }
}
