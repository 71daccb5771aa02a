package dev.smartid.hibernate.internal.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.sql.KeyColumns;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.model.naming.Identifier;
import org.hibernate.boot.model.relational.QualifiedTableName;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.Table;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.model.domain.NavigableRole;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.proxy.LazyInitializer;
import org.jspecify.annotations.Nullable;

/** The smart entities of one persistence unit, and how they hang together. */
public final class SmartModel {
  private final SessionFactoryImplementor factory;
  private final Metadata metadata;
  private final SqlFlavor flavor;
  private final Map<String, Table> mappedTables = new HashMap<>();
  private final Map<SmartType, List<KeyColumns>> furtherMarks = new HashMap<>();
  private final Map<String, SmartType> byName = new TreeMap<>();
  private final Map<String, SmartType> byRootEntity = new HashMap<>();
  private final Map<String, List<SmartType>> childrenByParent = new HashMap<>();
  private final List<SmartType> linkTypes;
  private final Map<SmartType, List<Association>> associationsByTarget;
  private final Map<NavigableRole, Association> associationsByRole = new HashMap<>();

  private final Map<EntityPersister, List<Association>> inverseOnes = new HashMap<>();

  public SmartModel(SessionFactoryImplementor factory, Metadata metadata, SqlFlavor flavor) {
    this.metadata = metadata;
    metadata
        .collectTableMappings()
        .forEach(
            table ->
                mappedTables.put(
                    table.getQualifiedName(factory.getSqlStringGenerationContext()), table));
    this.factory = factory;
    this.flavor = flavor;
    factory
        .getMappingMetamodel()
        .forEachEntityDescriptor(
            persister -> {
              if (persister instanceof SmartPersister smart
                  && persister.getSuperMappingType() == null) {
                SmartType type = new SmartType(persister, smart.declaration());
                byName.put(type.name(), type);
                byRootEntity.put(persister.getEntityName(), type);
              }
            });
    for (SmartType type : byName.values()) {
      furtherMarks.put(
          type,
          EntityTables.holdingDataOf(type.persister()).stream()
              .filter(
                  key -> type.tables().stream().noneMatch(key::isSameAs) && hasMark(key.table()))
              .toList());
      if (!type.isLink()) {
        byName.keySet().stream()
            .filter(parent -> type.declaration().takes(End.PARENT, parent))
            .forEach(
                parent ->
                    childrenByParent.computeIfAbsent(parent, name -> new ArrayList<>()).add(type));
      }
    }
    linkTypes = byName.values().stream().filter(SmartType::isLink).toList();
    List<Association> associations = AssociationFinder.find(factory, byRootEntity);
    associationsByTarget = associations.stream().collect(groupingBy(Association::target));
    associations.forEach(
        association ->
            associationsByRole.put(association.attribute().getNavigableRole(), association));
    factory
        .getMappingMetamodel()
        .forEachEntityDescriptor(
            persister ->
                persister.forEachAttributeMapping(
                    attribute -> {
                      Association association = associationOf(attribute);
                      if (association != null
                          && association.kind() == Association.Kind.INVERSE_ONE) {
                        inverseOnes
                            .computeIfAbsent(persister, entity -> new ArrayList<>())
                            .add(association);
                      }
                    }));
  }

  public SessionFactoryImplementor factory() {
    return factory;
  }

  /** The mapping that Hibernate started from, which has the schema. */
  public Metadata metadata() {
    return metadata;
  }

  /** The definition of a table, by the name that SQL has for it. */
  public Table mappedTable(String name) {
    return requireNonNull(mappedTables.get(name), name);
  }

  /** One of the library's own tables, as SQL names it. */
  public String ownTable(String name) {
    return ownTable(factory, name);
  }

  static String ownTable(SessionFactoryImplementor factory, String name) {
    return factory
        .getSqlStringGenerationContext()
        .format(new QualifiedTableName(null, null, Identifier.toIdentifier(name)));
  }

  /** The library's tables, but for those of its own smart entities. */
  public List<String> ownTables() {
    return mappedTables.keySet().stream()
        .filter(name -> isOwn(mappedTable(name)) && !hasMark(name))
        .sorted()
        .toList();
  }

  /** Whether a table is the library's, or its Spring module's. */
  public static boolean isOwn(Table table) {
    return table.getName().startsWith("smartid_");
  }

  /** Every table of the mapping, by the name that SQL has for it. */
  public List<String> mappedTables() {
    return mappedTables.entrySet().stream()
        .filter(table -> !table.getValue().isSubselect())
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Whether the mapping gives a table the mark. */
  public boolean hasMark(String table) {
    return mappedTable(table).getColumns().stream()
        .anyMatch(column -> column.getName().equals(HiddenColumns.MARK));
  }

  /** The tables besides its own that carry a type's mark, for their unique constraints. */
  public List<KeyColumns> furtherMarksOf(SmartType type) {
    return requireNonNull(furtherMarks.get(type));
  }

  /** The columns of a table, other than its key, that foreign keys target. */
  public List<List<String>> referencedColumnsOf(String table) {
    return mappedTables.values().stream()
        .flatMap(other -> other.getForeignKeys().values().stream())
        .filter(key -> mappedTable(table).equals(key.getReferencedTable()))
        .map(key -> key.getReferencedColumns().stream().map(Column::getName).toList())
        .toList();
  }

  public SqlFlavor flavor() {
    return flavor;
  }

  public java.util.Collection<SmartType> types() {
    return byName.values();
  }

  /** The type of an entity, if it is a smart one. */
  public @Nullable SmartType typeOf(EntityMappingType entity) {
    return byRootEntity.get(entity.getEntityPersister().getRootEntityName());
  }

  /** The type of an entity that is known to be smart. */
  public SmartType requireType(EntityMappingType entity) {
    return requireNonNull(typeOf(entity));
  }

  /**
   * The type of a class that the application names.
   *
   * @throws SmartIdException if it has none
   */
  public SmartType requireType(Class<?> javaType) {
    EntityPersister persister = factory.getMappingMetamodel().findEntityDescriptor(javaType);
    SmartType type = persister == null ? null : typeOf(persister);
    if (type == null) {
      throw new SmartIdException(
          javaType.getName()
              + " has no type. It must be an entity of this persistence unit, with @SmartEntity.");
    }
    return type;
  }

  /**
   * The row of an entity or lazy reference, which stays unloaded.
   *
   * @throws SmartIdException if it is no smart entity, or has no key
   */
  public RowRef rowOf(Object entity) {
    LazyInitializer lazy =
        HibernateProxy.extractLazyInitializer(requireNonNull(entity, "entity must not be null"));
    SmartType type = requireType(lazy == null ? entity.getClass() : lazy.getPersistentClass());
    Object identifier =
        lazy == null
            ? type.persister().getIdentifierMapping().getIdentifier(entity)
            : lazy.getInternalIdentifier();
    RowRef row = type.rowIfComplete(identifier);
    if (row == null) {
      throw new SmartIdException("This %s has no id yet. Persist it first.".formatted(type));
    }
    return row;
  }

  /** The row that an id would name. Empty if no entity of this model can have the id. */
  public Optional<RowRef> rowOf(SmartId id) {
    SmartType type = byName.get(id.type());
    if (type == null) {
      return Optional.empty();
    }
    if (type.isLink()) {
      return linkRowOf(type, id);
    }
    if (type.isComposed()) {
      return id.parent()
          .flatMap(parent -> endRowOf(type, End.PARENT, parent))
          .map(parent -> type.row(parent.id().child(type.name())));
    }
    String text = id.toString();
    return text.indexOf('@') == text.lastIndexOf('@') ? type.rowSpelledBy(id) : Optional.empty();
  }

  /**
   * A row under the key that it stores. Hibernate keeps the spelling that a text key was asked for
   * by, which a lenient collation lets differ.
   */
  public RowRef asStored(SharedSessionContractImplementor session, RowRef row) {
    if (!flavor.matchesTextLoosely()
        || KeyColumns.valuesOf(row.key()).stream().noneMatch(String.class::isInstance)) {
      return row;
    }
    return RowState.read(session, flavor, List.of(row), RowLock.NONE).stream()
        .map(RowState::row)
        .findFirst()
        .orElse(row);
  }

  private Optional<RowRef> linkRowOf(SmartType type, SmartId id) {
    SmartId.Link ends;
    try {
      ends = id.asLink();
    } catch (InvalidSmartIdException noLink) {
      return Optional.empty();
    }
    return endRowOf(type, End.PARENT, ends.source())
        .flatMap(
            source ->
                endRowOf(type, End.TARGET, ends.target())
                    .map(target -> type.row(source.id().link(type.name(), target.id()))));
  }

  private Optional<RowRef> endRowOf(SmartType type, End end, SmartId id) {
    return type.declaration().takes(end, id.type()) ? rowOf(id) : Optional.empty();
  }

  /** The parent of a composed child, or the source of a link. */
  public Optional<RowRef> parentOf(RowRef row) {
    return endOf(row, End.PARENT);
  }

  /** The entity at one end of a row's id, if the id has that end. */
  public Optional<RowRef> endOf(RowRef row, End end) {
    if (row.type().isLink()) {
      SmartId.Link ends = row.id().asLink();
      return rowOf(end == End.PARENT ? ends.source() : ends.target());
    }
    return end == End.PARENT && row.type().isComposed()
        ? row.id().parent().flatMap(this::rowOf)
        : Optional.empty();
  }

  /** The types whose entities are links. {@link LinkEnds} finds their rows. */
  public List<SmartType> linkTypes() {
    return linkTypes;
  }

  /** The type of the library's links from an entity to a tag, if tags are on. */
  public @Nullable SmartType tagLinkType() {
    SmartType type = byName.get("tagLink");
    return type != null && type.declaration().isTagLink() ? type : null;
  }

  /** Whether an entity of a type can be at one end of some link. */
  public boolean canBeLinked(SmartType type, End end) {
    return linkTypes.stream().anyMatch(link -> link.declaration().takes(end, type.name()));
  }

  public boolean canHaveChildren(SmartType type) {
    return childrenByParent.containsKey(type.name());
  }

  /** The composed children that a row could have, one for each type. Links are not among them. */
  public List<RowRef> childrenOf(RowRef parent) {
    List<RowRef> children = new ArrayList<>();
    for (SmartType child : childrenByParent.getOrDefault(parent.type().name(), List.of())) {
      try {
        children.add(child.row(parent.id().child(child.name())));
      } catch (InvalidSmartIdException tooLong) {
        // No child can have been stored under an id past the limits.
      }
    }
    return children;
  }

  /** Every association, of any entity, that leads to a type. */
  public List<Association> associationsTo(SmartType target) {
    return associationsByTarget.getOrDefault(target, List.of());
  }

  /** The attributes of any entity that are the inverse side of a one-to-one with a smart entity. */
  public List<Association> inverseOnesOf(EntityPersister entity) {
    return inverseOnes.getOrDefault(entity, List.of());
  }

  /** The association behind an attribute, if it leads to a smart entity. */
  public @Nullable Association associationOf(AttributeMapping attribute) {
    return associationsByRole.get(attribute.getNavigableRole());
  }
}
