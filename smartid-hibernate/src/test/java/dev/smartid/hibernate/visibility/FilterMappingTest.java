package dev.smartid.hibernate.visibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.AlreadyExistsException;
import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Table;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.annotations.Filter;
import org.hibernate.annotations.FilterDef;
import org.hibernate.annotations.ParamDef;
import org.hibernate.annotations.SQLRestriction;
import org.hibernate.annotations.SqlFragmentAlias;
import org.junit.jupiter.api.Test;

/** The places and the forms that a filter can have. */
class FilterMappingTest extends DatabaseTest {
  /** The user whom the filter that is always enabled asks for. Null stands for one who sees all. */
  private static String user;

  public static class CurrentUser implements Supplier<String> {
    @Override
    public String get() {
      return user == null ? "%" : user;
    }
  }

  @MappedSuperclass
  @FilterDef(
      name = "mine",
      defaultCondition = "owner = :user",
      parameters = @ParamDef(name = "user", type = String.class),
      applyToLoadByKey = true)
  abstract static class Keyed {
    @Id Long id;
  }

  @Entity(name = "Diary")
  @SmartEntity("diary")
  @FilterDef(
      name = "always",
      parameters = @ParamDef(name = "user", type = String.class, resolver = CurrentUser.class),
      autoEnabled = true,
      applyToLoadByKey = true)
  @Filter(name = "always", condition = "owner like :user")
  static class Diary extends Keyed {
    String owner;
  }

  @Entity(name = "Single")
  @SmartEntity("single")
  static class Single extends Keyed {}

  @Entity(name = "OwnedSingle")
  @Filter(name = "mine")
  static class OwnedSingle extends Single {
    String owner;
  }

  @Entity(name = "Joined")
  @Table(name = "joined_root")
  @SmartEntity("joined")
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Joined extends Keyed {
    boolean shared;
  }

  @Entity(name = "OwnedJoined")
  @Table(name = "joined_owned")
  @Filter(
      name = "mine",
      condition = "({o}.owner = :user or {r}.shared = true)",
      deduceAliasInjectionPoints = false,
      aliases = {
        @SqlFragmentAlias(alias = "o", table = "joined_owned"),
        @SqlFragmentAlias(alias = "r", table = "joined_root")
      })
  static class OwnedJoined extends Joined {
    String owner;
  }

  @Entity(name = "Apart")
  @SmartEntity("apart")
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  static class Apart extends Keyed {}

  @Entity(name = "OwnedApart")
  @Filter(name = "mine")
  static class OwnedApart extends Apart {
    String owner;
  }

  @Entity(name = "Team")
  static class Team extends Keyed {
    String leader;
  }

  @Embeddable
  record Seat(String hall, int place) implements Serializable {}

  @Entity(name = "Ticket")
  @SmartEntity("ticket")
  @Filter(
      name = "mine",
      condition = "{alias}.team_id in (select t.id from Team t where t.leader = :user )",
      deduceAliasInjectionPoints = false)
  static class Ticket {
    @EmbeddedId Seat seat;
    @ManyToOne Team team;
  }

  @Entity(name = "Memo")
  @SmartEntity("memo")
  @Filter(name = "mine")
  @SQLRestriction("archived = false")
  static class Memo extends Keyed {
    @NotVersioned String owner;
    boolean archived;
  }

  @Entity(name = "Board")
  @SmartEntity("board")
  static class Board extends Keyed {
    @OneToMany(mappedBy = "board")
    @Filter(name = "mine")
    Set<Card> cards = new HashSet<>();

    @ManyToMany
    @Filter(name = "mine")
    Set<Card> starred = new HashSet<>();
  }

  @Entity(name = "Card")
  @SmartEntity("card")
  static class Card extends Keyed {
    String owner;
    @ManyToOne Board board;
  }

  private static <T extends Keyed> T with(long id, T entity, Consumer<T> fill) {
    entity.id = id;
    fill.accept(entity);
    return entity;
  }

  private void asAnn(Consumer<EntityManager> work) {
    tx(
        em -> {
          em.unwrap(Session.class).enableFilter("mine").setParameter("user", "ann");
          work.accept(em);
        });
  }

  private static List<String> searched(EntityManager em) {
    return smart(em).history().find(VersionQuery.all(), Paging.oldest(100)).stream()
        .map(version -> version.id().toString())
        .toList();
  }

  private void saveHierarchies() {
    save(
        with(1, new Single(), plain -> {}),
        with(2, new OwnedSingle(), owned -> owned.owner = "ann"),
        with(3, new OwnedSingle(), owned -> owned.owner = "bob"),
        with(1, new Joined(), plain -> {}),
        with(2, new OwnedJoined(), owned -> owned.owner = "ann"),
        with(3, new OwnedJoined(), owned -> owned.owner = "bob"),
        with(4, new OwnedJoined(), owned -> owned.shared = true),
        with(1, new Apart(), plain -> {}),
        with(2, new OwnedApart(), owned -> owned.owner = "ann"),
        with(3, new OwnedApart(), owned -> owned.owner = "bob"));
  }

  @Test
  void aFilterOnASubclassHidesOnlyRowsOfThatClassThoughTheyBeGone() {
    saveHierarchies();
    Consumer<EntityManager> check =
        em -> {
          assertThat(searched(em))
              .containsExactlyInAnyOrder(
                  "single@1", "single@2", "joined@1", "joined@2", "joined@4", "apart@1", "apart@2");
          for (String type : List.of("single", "joined", "apart")) {
            SmartId bobs = SmartId.of(type, "3");
            assertThat(smart(em).history().versions(bobs)).isEmpty();
            assertThat(smart(em).find(bobs)).isEmpty();
            assertThat(smart(em).resolve(List.of(bobs)).get(bobs).entity()).isNull();
          }
        };
    asAnn(check);
    asAnn(
        em -> {
          assertThat(em.find(OwnedSingle.class, 3L)).isNull();
          assertThatThrownBy(
                  () ->
                      smart(em)
                          .upsert(
                              OwnedSingle.class,
                              SmartId.parse("single@3"),
                              owned -> owned.owner = "ann"))
              .isInstanceOf(AlreadyExistsException.class);
        });
    Stream.of("Single", "joined_owned", "joined_root", "Apart", "OwnedApart")
        .forEach(table -> unit.sql("delete from " + table));
    asAnn(check);
    unit.sql("delete from smartid_history");
  }

  @Test
  void rowSecurityOnTheTableOfASubclassHidesItsRows() {
    assumeTrue(database == Database.POSTGRESQL);
    saveHierarchies();
    String role = "smartid_" + UUID.randomUUID().toString().replace("-", "");
    unit.sql("create role " + role);
    try {
      unit.sql("grant all on all tables in schema public to " + role);
      for (String table : List.of("joined_owned", "OwnedApart")) {
        unit.sql("alter table " + table + " enable row level security");
        unit.sql("create policy anns on " + table + " to " + role + " using (owner = 'ann')");
      }
      tx(
          em -> {
            em.createNativeQuery("set local role " + role).executeUpdate();
            assertThat(searched(em))
                .filteredOn(id -> !id.startsWith("single"))
                .containsExactlyInAnyOrder("joined@1", "joined@2", "apart@1", "apart@2");
          });
    } finally {
      unit.sql("drop owned by " + role);
      unit.sql("drop role " + role);
    }
  }

  @Test
  void aFilterThatIsAlwaysEnabledAsksItsResolverOnEachCall() {
    save(
        with(1, new Diary(), diary -> diary.owner = "ann"),
        with(2, new Diary(), diary -> diary.owner = "bob"));
    try {
      tx(
          em -> {
            user = "ann";
            assertThat(searched(em)).containsExactly("diary@1");
            user = "bob";
            assertThat(searched(em)).containsExactly("diary@2");
            assertThat(smart(em).history().versions(SmartId.parse("diary@1"))).isEmpty();
          });
    } finally {
      user = null;
    }
  }

  @Test
  void aFilterMayLookInOtherTables() {
    List<SmartId> ids = new ArrayList<>();
    for (String leader : List.of("ann", "bob")) {
      Ticket ticket = new Ticket();
      ticket.seat = new Seat("hall", ids.size());
      ticket.team = with(ids.size(), new Team(), team -> team.leader = leader);
      tx(em -> em.persist(ticket.team));
      ids.add(save(ticket));
    }
    asAnn(em -> assertThat(searched(em)).containsExactly(ids.get(0).toString()));
    unit.sql("delete from Ticket");
    asAnn(em -> assertThat(searched(em)).containsExactly(ids.get(0).toString()));
    unit.sql("delete from smartid_history");
  }

  @Test
  void aRowThatIsGoneIsHiddenIfItsLastVersionLacksWhatTheFilterReads() {
    SmartId id = save(with(1, new Memo(), memo -> memo.owner = "ann"));
    asAnn(em -> assertThat(smart(em).history().versions(id)).hasSize(1));
    unit.sql("delete from Memo");
    asAnn(em -> assertThat(smart(em).history().versions(id)).isEmpty());
    assertThat(versions(id)).hasSize(1);
    unit.sql("delete from smartid_history");
  }

  @Test
  void aRestrictionHidesNoHistory() {
    SmartId id = save(with(1, new Memo(), memo -> memo.owner = "ann"));
    edit(Memo.class, id, memo -> memo.archived = true);
    asAnn(
        em -> {
          assertThat(em.find(Memo.class, 1L)).isNull();
          assertThat(smart(em).history().versions(id)).hasSize(2);
          assertThat(searched(em)).hasSize(2);
        });
  }

  @Test
  void aFilterOnACollectionAppliesToAnOldCopyAsToTheEntity() {
    Board board = with(1, new Board(), empty -> {});
    Card anns = with(1, new Card(), card -> card.owner = "ann");
    Card bobs = with(2, new Card(), card -> card.owner = "bob");
    anns.board = board;
    bobs.board = board;
    board.starred.addAll(List.of(anns, bobs));
    SmartId id = save(board, anns, bobs);
    asAnn(
        em -> {
          for (Board shown :
              List.of(
                  em.find(Board.class, 1L),
                  smart(em).history().at(Board.class, id, 1).orElseThrow())) {
            assertThat(shown.cards).extracting(card -> card.id).containsExactly(1L);
            assertThat(shown.starred).extracting(card -> card.id).containsExactly(1L);
          }
        });
  }
}
