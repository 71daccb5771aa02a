package dev.smartid.hibernate.internal.undo;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.Derivation;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.orm.Attributes;
import dev.smartid.hibernate.internal.schema.UniqueIndex;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.hibernate.jpa.event.spi.CallbackType;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.AttributeMetadata;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.descriptor.java.TemporalJavaType;
import org.jspecify.annotations.Nullable;

/** The fields of one entity class that can be taken back: all but bookkeeping and secrets. */
final class Fields {
  /**
   * The names of what a {@code @PreUpdate} usually stamps, such as updatedAt or lastModifiedBy.
   * They must match whole, as a stamp's later value is no conflict, and an editionDate is data.
   */
  private static final Pattern STAMP =
      Pattern.compile(
          "(?i)last_?(change|edit)|(date|time)?_?(last)?_?(updated?|modif(y|ied|ication)|changed|edited|touched)_?(at|on|by|date|time|datetime|timestamp)?");

  final DocumentSchema schema;
  final EntityPersister persister;
  final List<Field> all = new ArrayList<>();
  private final SmartModel model;
  private final IdentityHashMap<UniqueIndex, List<Field>> constrained = new IdentityHashMap<>();

  Fields(SmartModel model, DocumentSchema schema) {
    this.model = model;
    this.schema = schema;
    this.persister = schema.persister();
    FieldMapping.Member.without(schema.members(), member -> member.bookkeeping() || member.secret())
        .forEach(member -> add(List.of(member.name()), List.of(member), member.field()));
    schema.positions().forEach((name, mapping) -> add(List.of(name), List.of(), mapping));
  }

  /** The values in a document. It lacks the fields that are newer than the document. */
  Map<Field, @Nullable Object> valuesIn(Documents.Document document) {
    Map<Field, @Nullable Object> values = new LinkedHashMap<>();
    all.forEach(field -> field.read(document, values));
    return values;
  }

  /** The fields that have columns of a constraint on the entity's own tables. */
  List<Field> in(UniqueIndex key) {
    return constrained.computeIfAbsent(
        key,
        absent ->
            all.stream()
                .filter(
                    field ->
                        Columns.isAmong(field, persister, key.owner().table(), key.bareColumns()))
                .toList());
  }

  /** Whether a field is a collection, or in a secondary or subclass table. */
  boolean isInFurtherTable(Field field) {
    List<String> own =
        model.requireType(persister).tables().stream().map(KeyColumns::table).toList();
    return field.isCollection()
        || Columns.of(field.mapping).stream()
            .anyMatch(column -> !own.contains(EntityTables.tableOf(persister, column)));
  }

  /** Whether an attribute that is no embeddable needs a value. */
  static boolean isRequired(AttributeMapping attribute) {
    if (attribute.isPluralAttributeMapping()) {
      return false;
    }
    boolean[] required = {!attribute.getAttributeMetadata().isNullable()};
    attribute.forEachSelectable((index, column) -> required[0] |= !column.isNullable());
    return required[0];
  }

  private void add(List<String> names, List<FieldMapping.Member> members, FieldMapping mapping) {
    // An embeddable with subclasses counts as one value, as its fields depend on its class.
    if (mapping instanceof FieldMapping.Embedded embedded && embedded.discriminator() == null) {
      for (FieldMapping.Member inner : embedded.members()) {
        add(
            plus(names, inner.name()),
            members.isEmpty() ? members : plus(members, inner),
            inner.field());
      }
    } else if (members.isEmpty()) {
      all.add(new Field(schema, names, members, mapping, Field.Write.COLUMN, false));
    } else if (!(mapping instanceof FieldMapping.Inverse)) {
      AttributeMapping attribute = members.get(members.size() - 1).attribute();
      all.add(
          new Field(
              schema,
              names,
              members,
              mapping,
              writeOf(names.get(0), attribute, mapping),
              isStamp(attribute)));
    }
  }

  private Field.Write writeOf(String topName, AttributeMapping attribute, FieldMapping mapping) {
    AttributeMetadata metadata = attribute.getAttributeMetadata();
    if (mapping instanceof FieldMapping.Many
        || (metadata.isUpdatable() && persister.isMutable() && !makesKey(topName))) {
      return Field.Write.ENTITY;
    }
    List<SqlColumn> columns = Columns.of(mapping);
    return !columns.isEmpty()
            && (metadata.isInsertable() || metadata.isUpdatable() || isJoinColumn(columns))
        ? Field.Write.COLUMN
        : Field.Write.NEVER;
  }

  /** An update through Hibernate must not change a derived key, but SQL can have. */
  private boolean makesKey(String name) {
    Derivation derivation = model.requireType(persister).declaration().derivation();
    return derivation != null
        && (derivation.fields().contains(name) || name.equals(derivation.keyField()));
  }

  /** Whether only an owner's collection writes these columns. */
  private boolean isJoinColumn(List<SqlColumn> columns) {
    return model.associationsTo(model.requireType(persister)).stream()
        .anyMatch(
            association ->
                association.attribute() instanceof PluralAttributeMapping plural
                    && association.kind() == Association.Kind.JOIN_COLUMN
                    && !association.isInverseCollection()
                    && plural.getKeyDescriptor().getKeyPart().getSelectable(0).isUpdateable()
                    && association.namesOwnerIn(new KeyColumns(columns)));
  }

  private boolean isStamp(AttributeMapping attribute) {
    String name = attribute.getAttributeName();
    return Attributes.hasCustomUpdateGenerator(attribute)
        || (STAMP.matcher(name).matches()
            && (attribute.getJavaType() instanceof TemporalJavaType<?> || name.endsWith("By"))
            && model
                .factory()
                .getEventEngine()
                .getCallbackRegistry()
                .hasRegisteredCallbacks(persister.getMappedClass(), CallbackType.PRE_UPDATE));
  }

  private static <T> List<T> plus(List<T> list, T last) {
    return Stream.concat(list.stream(), Stream.of(last)).toList();
  }
}
