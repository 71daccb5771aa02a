package dev.smartid.hibernate.internal.history;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.DocumentUpgrade;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.DocumentSchemaBuilder;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.capture.Capture;
import dev.smartid.hibernate.internal.history.past.VersionedTables;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.FeedSwitch;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.history.store.LargeObjects;
import dev.smartid.hibernate.internal.history.store.PartsReader;
import dev.smartid.hibernate.internal.history.store.PartsTable;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.write.CollectionRows;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.history.write.RowPredictors;
import dev.smartid.hibernate.internal.history.write.TrashRecorder;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.transactions.Flushes;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.metamodel.model.domain.NavigableRole;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** The parts of the history that all sessions of a persistence unit share. */
public final class HistoryServices {
  private final SmartModel model;
  private final Clock clock;
  private final Instant start;
  private final Documents documents;
  private final ApplicationCallbacks callbacks;
  private final Function<SharedSessionContractImplementor, TrashRecorder> trashRecorders;
  private final FeedSwitch feed;
  private final String tableName;
  private final String partsName;
  private final LargeObjects largeObjects;
  private final Map<SmartType, RowReader> readers = new HashMap<>();
  private final Set<NavigableRole> recorded = new HashSet<>();
  private final Set<NavigableRole> versionedByMembers = new HashSet<>();
  private final CollectionRows collectionRows;

  private final RowPredictors predictors = new RowPredictors(this);
  private final TransactionLocal<Journal> journals;
  private final Capture capture;

  /** Built when the past is first asked for. Concurrent threads build equal ones. */
  private volatile @Nullable VersionedTables versionedTables;

  /** Calls {@code beforeWriting} once for each session, which it may refuse. */
  public HistoryServices(
      SmartModel model,
      Clock clock,
      Instant start,
      List<DocumentUpgrade> upgrades,
      ApplicationCallbacks callbacks,
      boolean feedEnabled,
      Function<SharedSessionContractImplementor, TrashRecorder> trashRecorders,
      Consumer<SharedSessionContractImplementor> beforeWriting) {
    this.trashRecorders = trashRecorders;
    this.model = model;
    this.clock = clock;
    this.start = start;
    this.callbacks = callbacks;
    this.feed = new FeedSwitch(model, feedEnabled);
    this.largeObjects = new LargeObjects(model);
    this.tableName = model.tables().ownName(HistoryTable.NAME);
    this.journals =
        new TransactionLocal<>(
            session -> {
              beforeWriting.accept(session);
              return new Journal(this, session);
            });
    this.partsName = model.tables().ownName(PartsTable.NAME);
    model.types().forEach(type -> readers.put(type, new RowReader(model, type)));
    this.collectionRows = new CollectionRows(model, readers);
    this.documents = new Documents(upgrades, readers.values());
    this.capture = new Capture(this);
    readers.values().stream()
        .flatMap(reader -> reader.schemas().stream())
        .flatMap(DocumentSchema::fields)
        .forEach(
            part -> {
              if (part instanceof FieldMapping.Many many) {
                recorded.add(many.attribute().getNavigableRole());
              }
            });
    for (SmartType type : model.types()) {
      for (Association association : model.associationsTo(type)) {
        NavigableRole role = association.attribute().getNavigableRole();
        if (DocumentSchemaBuilder.isVersionedByMembers(association)) {
          versionedByMembers.add(role);
        }
      }
    }
  }

  /** The history of one type, as a session's tenant may see it. */
  public HistoryTable table(SharedSessionContractImplementor session, SmartType type) {
    return table(session, Tenants.scope(session, type));
  }

  /** The history of every type, as a session's tenant may see it. */
  public HistoryTable table(SharedSessionContractImplementor session) {
    Object tenant = Tenants.of(session);
    return new HistoryTable(
        tableName,
        model.database(),
        session,
        tenant == null ? List.of() : List.of(Tenants.SHARED, tenant.toString()));
  }

  public HistoryTable table(SharedSessionContractImplementor session, @Nullable String tenant) {
    return new HistoryTable(
        tableName, model.database(), session, tenant == null ? List.of() : List.of(tenant));
  }

  /** The table that holds the large fields of versions. */
  public PartsTable parts(SharedSessionContractImplementor session) {
    return new PartsTable(partsName, tableName, model.database(), session);
  }

  /** A document of any type, mapped or not, in the form that is stored. */
  public SplitDocument split(SmartId id, String document) {
    return model
        .rowOf(id)
        .map(row -> readerOf(row.type()).split(document))
        .orElseGet(() -> SplitDocument.of(document, Map.of()));
  }

  /** Whether a stored version holds what a row holds. See {@link Documents#matches}. */
  public boolean matches(
      SharedSessionContractImplementor session, StoredVersion version, RowReader.Row row) {
    return documents.matches(
        new PartsReader(this, session), readerOf(row.ref().type()), version, row);
  }

  /** The history table, as SQL names it. */
  public String tableName() {
    return tableName;
  }

  /** The names under which documents have a class and its subclasses. None for a whole type. */
  public List<String> namesOf(EntityPersister entity) {
    RowReader reader = readerOf(model.requireType(entity));
    return entity.getSuperMappingType() == null
        ? List.of()
        : EntityTables.classesOf(entity).stream()
            .flatMap(subclass -> reader.schemaOf(subclass).names().stream())
            .toList();
  }

  /** Whether an attribute of an entity, or a part of it, is left out of the history. */
  public boolean isUnversioned(EntityPersister entity, int position) {
    return readerOf(model.requireType(entity)).schemaOf(entity).unversioned().contains(position);
  }

  /** Like the above, for any of some attributes. Null stands for all of them. */
  public boolean isUnversioned(EntityPersister entity, int @Nullable [] positions) {
    Set<Integer> unversioned = readerOf(model.requireType(entity)).schemaOf(entity).unversioned();
    return !unversioned.isEmpty()
        && (positions == null || Arrays.stream(positions).anyMatch(unversioned::contains));
  }

  /** The journal of a session's transaction. */
  public Journal journal(SharedSessionContractImplementor session) {
    capture.follow(session); // under JTA, nothing has told it of the transaction
    return journals.get(session);
  }

  /** The journal of a session's transaction, if the session has ever needed one. */
  public @Nullable Journal existingJournal(SharedSessionContractImplementor session) {
    return journals.peek(session);
  }

  /**
   * Brings the history up to date for a read, with the session's changes and those from outside.
   *
   * @return the session to read the history with. For a transaction that can write, it is the same.
   */
  public SessionImplementor catchUp(SessionImplementor session) {
    writeVersions(session);
    return capture.catchUp().beforeRead(session);
  }

  /** Like {@link #catchUp}, for a write that goes by the history. It flushes in any flush mode. */
  public void catchUpToWrite(SessionImplementor session) {
    session.flush();
    journal(session).writeAll();
    capture.catchUp().beforeRead(session);
  }

  /** Flushes as a query would, and writes the versions of what has been flushed. */
  public void writeVersions(SharedSessionContractImplementor session) {
    session.checkOpen();
    if (Flushes.canFlush(session)) {
      Flushes.asAQueryWould(session);
      journal(session).writeAll();
    }
  }

  /** What keeps the trash's records for a session's next transaction. */
  public TrashRecorder newTrashRecorder(SharedSessionContractImplementor session) {
    return trashRecorders.apply(session);
  }

  public SmartModel model() {
    return model;
  }

  /** When the persistence unit started. */
  public Instant start() {
    return start;
  }

  public VersionedTables versionedTables() {
    VersionedTables tables = versionedTables;
    if (tables == null) {
      tables = new VersionedTables(this);
      versionedTables = tables;
    }
    return tables;
  }

  public Clock clock() {
    return clock;
  }

  public Capture capture() {
    return capture;
  }

  public FeedSwitch feed() {
    return feed;
  }

  public Documents documents() {

    return documents;
  }

  public RowPredictors predictors() {
    return predictors;
  }

  public LargeObjects largeObjects() {
    return largeObjects;
  }

  public ApplicationCallbacks callbacks() {
    return callbacks;
  }

  public RowReader readerOf(SmartType type) {
    return requireNonNull(readers.get(type));
  }

  /** Whether the owner's documents hold a collection. */
  public boolean isRecorded(PluralAttributeMapping collection) {
    return recorded.contains(collection.getNavigableRole());
  }

  /** Whether the members' documents hold what a collection writes. */
  public boolean isVersionedByMembers(PluralAttributeMapping collection) {
    return versionedByMembers.contains(collection.getNavigableRole());
  }

  public CollectionRows collectionRows() {
    return collectionRows;
  }
}
