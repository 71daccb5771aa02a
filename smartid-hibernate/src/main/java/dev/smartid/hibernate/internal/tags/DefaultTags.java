package dev.smartid.hibernate.internal.tags;

import static dev.smartid.hibernate.internal.support.Arguments.requireNoNulls;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartTag;
import dev.smartid.hibernate.TagFilter;
import dev.smartid.hibernate.TagLink;
import dev.smartid.hibernate.Tags;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowSecurity;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.idempotency.IdClaims;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.support.Blanks;
import dev.smartid.hibernate.internal.support.Pages;
import dev.smartid.hibernate.internal.transactions.Flushes;
import jakarta.persistence.EntityManager;
import jakarta.persistence.criteria.CriteriaBuilder;
import jakarta.persistence.criteria.CriteriaQuery;
import jakarta.persistence.criteria.Root;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.query.SelectionQuery;
import org.jspecify.annotations.Nullable;

/** The tags as one session sees them. */
public final class DefaultTags implements Tags {
  private final SmartModel model;
  private final VisibleRows visible;
  private final TagTables tables;
  private final TagWriter writer;
  private final SessionImplementor session;

  public DefaultTags(
      SmartModel model,
      VisibleRows visible,
      IdClaims claims,
      Trash trash,
      SessionImplementor session) {
    this.model = model;
    this.visible = visible;
    this.tables = new TagTables(model);
    this.writer = new TagWriter(model, visible, tables, claims, trash, session);
    this.session = session;
  }

  @Override
  public TagLink add(SmartId entity, String name) {
    requireNonNull(entity, "entity must not be null");
    requireNonNull(name, "name must not be null");
    return writer.add(writer.taggable(entity), name, null);
  }

  @Override
  public TagLink add(SmartId entity, String name, Map<String, ?> data) {
    requireNonNull(entity, "entity must not be null");
    requireNonNull(name, "name must not be null");
    requireNonNull(data, "data must not be null");
    writer.checkData(data);
    return writer.add(writer.taggable(entity), name, data);
  }

  @Override
  public void remove(SmartId entity, String name) {
    requireNonNull(entity, "entity must not be null");
    requireNonNull(name, "name must not be null");
    sourceOf(entity)
        .flatMap(
            source -> tables.tagId(session, name).map(tag -> source.link(tables.link.name(), tag)))
        .ifPresent(link -> writer.remove(tables.link.row(link)));
  }

  @Override
  public List<TagLink> set(SmartId entity, Collection<String> names) {
    requireNonNull(entity, "entity must not be null");
    requireNoNulls(names, "names");
    return set(entity, names, name -> null);
  }

  @Override
  public List<TagLink> set(SmartId entity, Map<String, ? extends Map<String, ?>> dataByName) {
    requireNonNull(entity, "entity must not be null");
    requireNonNull(dataByName, "dataByName must not be null");
    requireNoNulls(dataByName.keySet(), "dataByName");
    requireNoNulls(dataByName.values(), "dataByName");
    dataByName.values().forEach(writer::checkData);
    return set(entity, dataByName.keySet(), dataByName::get);
  }

  private List<TagLink> set(
      SmartId entity, Collection<String> names, Function<String, @Nullable Map<String, ?>> data) {
    RowRef row = writer.taggable(entity);
    // One order for all, so that racers do not deadlock.
    Map<SmartId, String> wanted = new TreeMap<>();
    names.stream()
        .filter(name -> !Blanks.isBlank(name))
        .forEach(name -> wanted.putIfAbsent(writer.linkRow(row, name).id(), name));
    if (!Flushes.queryWouldFlush(session)) { // a link that is not flushed yet must go too
      session.flush();
    }
    List<TagLink> present = of(entity);
    Map<SmartId, SmartTag> tags = new LinkedHashMap<>();
    wanted.forEach((link, name) -> tags.put(link, writer.define(name)));
    List<TagLink> links = new ArrayList<>();
    tags.forEach(
        (link, tag) ->
            links.add(
                writer.link(
                    tables.link.row(link),
                    row,
                    tag,
                    data.apply(requireNonNull(wanted.get(link))))));
    present.stream()
        .filter(link -> !wanted.containsKey(link.id()))
        .forEach(link -> writer.remove(tables.link.row(link.id())));
    return byName(links);
  }

  @Override
  public List<TagLink> of(SmartId entity) {
    requireNonNull(entity, "entity must not be null");
    return requireNonNull(ofAll(List.of(entity)).get(entity));
  }

  @Override
  public List<TagLink> of(SmartId entity, Paging paging) {
    requireNonNull(entity, "entity must not be null");
    requireNonNull(paging, "paging must not be null");
    List<TagLink> links = new ArrayList<>(of(entity));
    if (paging.newestFirst()) {
      Collections.reverse(links);
    }
    return links.stream().skip(paging.offset()).limit(paging.limit()).toList();
  }

  @Override
  public Map<SmartId, List<TagLink>> ofAll(Collection<SmartId> entities) {
    requireNoNulls(entities, "entities");
    Flushes.asAQueryWould(session); // any pending removal may take links along
    Set<RowRef> sources =
        entities.stream().flatMap(id -> model.rowOf(id).stream()).collect(toSet());
    Map<SmartId, List<TagLink>> found =
        visible
            .restrictionsOn(RowRef.keysByType(sources).keySet())
            .readIfNone(Lookup.BY_ID, condition -> linksOf(sources, condition))
            .orElseGet(
                () -> {
                  sources.removeAll(visible.hiddenFromFind(sources));
                  return linksOf(sources, Optional.empty());
                })
            .stream()
            .filter(link -> isLive(link) && isLive(link.tag()))
            .collect(groupingBy(TagLink::entity));
    Map<SmartId, List<TagLink>> links = new LinkedHashMap<>();
    entities.forEach(id -> links.put(id, byName(sourceOf(id).map(found::get).orElse(List.of()))));
    return Collections.unmodifiableMap(links);
  }

  private List<TagLink> linksOf(Set<RowRef> sources, Optional<String> condition) {
    String select =
        "from SmartTagLink e join fetch e.tag where column(e.%s as String) in :sources"
                .formatted(ComposedIdPart.PARENT.column())
            + condition.map(RowSecurity::inHql).map(" and "::concat).orElse("");
    return Sql.chunks(sources.stream().map(RowRef::toString).toList()).stream()
        .flatMap(
            chunk ->
                ofOwnTenant(select, "", TagLink.class)
                    .setParameterList("sources", chunk)
                    .getResultList()
                    .stream())
        .toList();
  }

  @Override
  public List<SmartId> taggedWith(String name) {
    return taggedWith(name, Pages.ALL);
  }

  @Override
  public List<SmartId> taggedWith(String name, Paging paging) {
    requireNonNull(name, "name must not be null");
    requireNonNull(paging, "paging must not be null");
    return taggedWith(TagFilter.anyOf(name), paging);
  }

  @Override
  public List<SmartId> taggedWith(TagFilter filter, Paging paging) {
    requireNonNull(filter, "filter must not be null");
    requireNonNull(paging, "paging must not be null");
    List<String> targets =
        filter.names().stream().map(name -> tables.target(session, name)).distinct().toList();
    if (targets.isEmpty()) {
      return List.of();
    }
    Flushes.asAQueryWould(session); // any pending removal may take links along
    return Collections.unmodifiableList(
        visible
            .restrictionsOn(model.types())
            .readIfNone(
                Lookup.QUERY, condition -> sources(targets, filter, condition, null, paging))
            .orElseGet(
                () ->
                    visible.page(
                        (after, block) -> sources(targets, filter, Optional.empty(), after, block),
                        id -> id,
                        paging)));
  }

  /** One page of the entities with links to some tags, counted from an entity if there is one. */
  private List<SmartId> sources(
      List<String> targets,
      TagFilter filter,
      Optional<String> condition,
      @Nullable SmartId after,
      Paging paging) {
    Sql select =
        new Sql("select " + TagTables.SOURCE).in(tables.liveLinksTo(), targets, Sql::value);
    condition.ifPresent(sql -> select.add(" and " + sql));
    if (after != null) {
      select.add(
          " and " + TagTables.SOURCE + (paging.newestFirst() ? " < ?" : " > ?"), Sql.id(after));
    }
    if (targets.size() > 1) {
      select.add(
          " group by "
              + TagTables.SOURCE
              + (filter.all() ? " having count(*) = " + targets.size() : ""));
    }
    select.add(model.database().limits().page(paging, List.of(TagTables.SOURCE)));
    List<SmartId> ids = new ArrayList<>();
    Jdbc.query(session, select, row -> ids.add(SmartId.parse(row.getString(1))));
    return ids;
  }

  @Override
  public <T> List<T> find(Class<T> type, TagFilter filter, Paging paging) {
    requireNonNull(type, "type must not be null");
    requireNonNull(filter, "filter must not be null");
    requireNonNull(paging, "paging must not be null");
    model.requireType(type);
    CriteriaBuilder builder = ((EntityManager) session).getCriteriaBuilder();
    CriteriaQuery<T> query = builder.createQuery(type);
    Root<T> root = query.from(type);
    query
        .where(filter.toPredicate(builder, root))
        .orderBy(paging.newestFirst() ? builder.desc(root) : builder.asc(root));
    return Pages.of(session.createSelectionQuery(query), paging);
  }

  @Override
  public SmartTag define(String name) {
    requireNonNull(name, "name must not be null");
    return writer.define(name);
  }

  @Override
  public Optional<SmartTag> tag(String name) {
    requireNonNull(name, "name must not be null");
    return tables
        .tagId(session, name)
        .map(id -> tables.tag.row(id).load(session))
        .filter(this::isLive)
        .map(SmartTag.class::cast);
  }

  @Override
  public List<SmartTag> all() {
    return all(Pages.ALL);
  }

  @Override
  public List<SmartTag> all(Paging paging) {
    requireNonNull(paging, "paging must not be null");
    String live = "from SmartTag e where column(e.%s as Long) = 0".formatted(HiddenColumns.MARK);
    return Pages.of(
        ofOwnTenant(live, " order by e.id" + (paging.newestFirst() ? " desc" : ""), SmartTag.class),
        paging);
  }

  /** Hibernate's filter would show the root tenant everyone's. */
  private <T> SelectionQuery<T> ofOwnTenant(String select, String order, Class<T> type) {
    Object tenant = tables.tenantOf(session);
    SelectionQuery<T> query =
        session.createSelectionQuery(
            select + (tenant == null ? "" : " and e.tenant = :tenant") + order, type);
    return tenant == null ? query : query.setParameter("tenant", tenant);
  }

  private Optional<SmartId> sourceOf(SmartId entity) {
    return model.rowOf(entity).map(RowRef::id);
  }

  private boolean isLive(Object entity) {
    return !InstanceMarks.isTrashed(model, session, entity);
  }

  private static List<TagLink> byName(List<TagLink> links) {
    return links.stream()
        .sorted(
            Comparator.comparing(
                link ->
                    Normalizer.normalize(TagNames.fold(link.tag().name()), Normalizer.Form.NFD)))
        .toList();
  }
}
