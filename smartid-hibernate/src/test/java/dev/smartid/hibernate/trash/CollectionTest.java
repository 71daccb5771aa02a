package dev.smartid.hibernate.trash;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapKey;
import jakarta.persistence.MapKeyColumn;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderBy;
import jakarta.persistence.OrderColumn;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.hibernate.Hibernate;
import org.junit.jupiter.api.Test;

/** Collections that an entity owns. */
class CollectionTest extends DatabaseTest {
  @Entity(name = "Team")
  @SmartEntity
  static class Team {
    @Id @GeneratedSmartId SmartId id;
    String name;

    @OneToMany(cascade = {CascadeType.PERSIST, CascadeType.MERGE})
    @JoinColumn(name = "team_id")
    @OrderBy("name desc")
    List<Player> players = new ArrayList<>();

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @JoinColumn(name = "team_id", nullable = false)
    Set<Trophy> trophies = new HashSet<>();

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @JoinTable(name = "team_kits")
    List<Kit> kits = new ArrayList<>();

    @ManyToMany
    @JoinTable(name = "team_sponsors")
    Set<Sponsor> sponsors = new HashSet<>();

    @ManyToMany
    @JoinTable(name = "team_backers")
    List<Sponsor> backers = new ArrayList<>();

    @ManyToMany Set<Venue> venues = new HashSet<>();

    @OneToMany
    @JoinColumn(name = "team_id")
    Set<Fan> fans = new HashSet<>();

    @ElementCollection @OrderColumn List<String> chants = new ArrayList<>();
    @ElementCollection Set<String> colours = new HashSet<>();

    @ElementCollection
    @MapKeyColumn(name = "season")
    Map<Integer, Result> results = new HashMap<>();
  }

  @Embeddable
  record Result(int place, String coach) {}

  @MappedSuperclass
  @SmartEntity
  abstract static class Named {
    @Id @GeneratedValue Long id;
    String name;

    String getName() {
      return name;
    }
  }

  @Entity(name = "Player")
  static class Player extends Named {}

  @Entity(name = "Trophy")
  static class Trophy extends Named {}

  @Entity(name = "Kit")
  static class Kit extends Named {}

  @Entity(name = "Fan")
  static class Fan extends Named {
    @ManyToOne
    @JoinColumn(name = "team_id", insertable = false, updatable = false)
    Team team;
  }

  @Entity(name = "Sponsor")
  static class Sponsor extends Named {
    @ManyToMany(mappedBy = "sponsors")
    @MapKey(name = "name")
    Map<String, Team> teams = new HashMap<>();
  }

  @Entity(name = "Venue")
  static class Venue {
    @Id @GeneratedValue Long id;
    @ManyToMany List<Sponsor> advertisers = new ArrayList<>();
  }

  private static <T extends Named> T named(T entity, String name) {
    entity.name = name;
    return entity;
  }

  private static List<String> names(Collection<? extends Named> members) {
    return members.stream().map(Named::getName).sorted().toList();
  }

  private List<String> namesIn(
      SmartId team, Function<Team, Collection<? extends Named>> collection) {
    return get(em -> names(collection.apply(em.find(Team.class, team))));
  }

  private List<String> namesAt(
      SmartId team, long number, Function<Team, Collection<? extends Named>> collection) {
    return get(
        em ->
            names(
                collection.apply(smart(em).history().at(Team.class, team, number).orElseThrow())));
  }

  @Test
  void everyCollectionSurvivesTrashAndRestoreOfItsOwner() {
    Sponsor sponsor = named(new Sponsor(), "acme");
    Venue venue = new Venue();
    Team team = new Team();
    team.name = "reds";
    team.players.addAll(List.of(named(new Player(), "a"), named(new Player(), "b")));
    team.trophies.add(named(new Trophy(), "cup"));
    team.kits.add(named(new Kit(), "home"));
    team.sponsors.add(sponsor);
    team.venues.add(venue);
    team.chants.addAll(List.of("z", "a", "z"));
    team.results.put(2025, new Result(1, "ann"));
    SmartId id = save(team, sponsor, venue);
    tx(
        em -> {
          Team managed = em.find(Team.class, id);
          managed.players.clear();
          managed.sponsors.clear();
          managed.chants = null;
          em.remove(managed);
          managed.results.clear();
        });
    tx(em -> assertThat(em.find(Sponsor.class, sponsor.id).teams).isEmpty());
    assertThat(query("select name from Player")).hasSize(2);
    assertThat(query("select name from Kit")).isEmpty();

    restore(id);
    tx(
        em -> {
          for (Team back :
              List.of(
                  em.find(Team.class, id),
                  smart(em).history().at(Team.class, id, 1).orElseThrow())) {
            assertThat(back.players).extracting(Named::getName).containsExactly("b", "a");
            assertThat(names(back.trophies)).containsExactly("cup");
            assertThat(names(back.kits)).containsExactly("home");
            assertThat(back.sponsors.iterator().next().teams).containsOnlyKeys("reds");
            assertThat(back.venues).containsExactly(em.find(Venue.class, venue.id));
            assertThat(back.chants).containsExactly("z", "a", "z");
            assertThat(back.results).isEqualTo(Map.of(2025, new Result(1, "ann")));
          }
        });
    assertThat(versions(id))
        .hasSize(3)
        .extracting(EntityVersion::json)
        .containsOnly(
            ("{'backers':[],'chants':['z','a','z'],'colours':[],'kits':['%s'],'name':'reds','players':%s,"
                    + "'results':[{'key':2025,'value':{'coach':'ann','place':1}}],'sponsors':['%s'],'trophies':['%s'],'venues':[{'key':%d}]}")
                .formatted(
                    idOf(team.kits.get(0)),
                    team.players.stream()
                        .map(player -> "'" + idOf(player) + "'")
                        .sorted()
                        .collect(joining(",", "[", "]")),
                    idOf(sponsor),
                    idOf(team.trophies.iterator().next()),
                    venue.id)
                .replace('\'', '"'));
  }

  @Test
  void aChangeToACollectionAloneMakesAVersion() {
    SmartId id = save(new Team());
    edit(Team.class, id, team -> team.colours.addAll(List.of("red", "white")));
    edit(Team.class, id, team -> team.trophies.add(named(new Trophy(), "cup")));
    edit(Team.class, id, team -> team.colours = new HashSet<>(List.of("white", "red")));
    assertThat(versions(id)).hasSize(3);
    assertThat(namesAt(id, 2, team -> team.trophies)).isEmpty();
    assertThat(namesAt(id, 3, team -> team.trophies)).containsExactly("cup");
  }

  @Test
  void aVersionLoadsNoCollection() {
    Team team = new Team();
    team.players.add(named(new Player(), "a"));
    SmartId id = save(team);
    tx(
        em -> {
          Team managed = em.find(Team.class, id);
          managed.name = "reds";
          assertThat(smart(em).history().versions(id).get(1).json())
              .contains(smart(em).idOf(team.players.get(0)).toString());
          assertThat(Hibernate.isInitialized(managed.players)).isFalse();
        });
  }

  @Test
  void movingAChildVersionsBothOwnersEvenIfOneIsNotLoaded() {
    Team from = new Team();
    from.players.addAll(List.of(named(new Player(), "a"), named(new Player(), "b")));
    Team to = new Team();
    save(from, to);
    tx(
        em -> {
          Player player = em.find(Team.class, from.id).players.remove(0);
          em.find(Team.class, to.id).players.add(player);
        });
    tx(em -> em.find(Team.class, to.id).players.add(em.find(Player.class, from.players.get(0).id)));

    assertThat(namesAt(from.id, 2, team -> team.players)).containsExactly("a");
    assertThat(namesAt(from.id, 3, team -> team.players)).isEmpty();
    assertThat(namesAt(to.id, 3, team -> team.players)).containsExactly("a", "b");
  }

  @Test
  void anOlderOwnersEarlierStateLacksTheNewChild() {
    unit.sql("insert into Team (id) values ('team@old')");
    SmartId id = SmartId.parse("team@old");
    edit(
        Team.class,
        id,
        team -> {
          team.trophies.add(named(new Trophy(), "cup"));
          team.colours.add("red");
        });
    assertThat(versions(id)).hasSize(2);
    assertThat(versions(id).get(0).json()).contains("\"trophies\":[]", "\"colours\":[]");
  }

  @Test
  void anOrphanReturnsToItsCollection() {
    Team team = new Team();
    team.trophies.add(named(new Trophy(), "cup"));
    team.kits.addAll(List.of(named(new Kit(), "home"), named(new Kit(), "away")));
    SmartId id = save(team);
    edit(
        Team.class,
        id,
        managed -> {
          managed.trophies.clear();
          managed.kits.removeIf(kit -> kit.name.equals("home"));
        });
    edit(Team.class, id, managed -> managed.kits.add(named(new Kit(), "third")));
    assertThat(namesIn(id, managed -> managed.kits)).containsExactly("away", "third");
    assertThat(namesAt(id, 2, old -> old.kits)).containsExactly("away", "third");

    restore(idOf(team.kits.get(0)));
    restore(idOf(team.trophies.iterator().next()));
    assertThat(namesIn(id, managed -> managed.kits)).containsExactly("away", "home", "third");
    assertThat(namesIn(id, managed -> managed.trophies)).containsExactly("cup");
  }

  @Test
  void noEditOfACollectionClearsATrashedMembersLink() {
    Sponsor gone = named(new Sponsor(), "gone");
    Sponsor other = named(new Sponsor(), "other");
    Team team = new Team();
    team.players.addAll(List.of(named(new Player(), "gone"), named(new Player(), "other")));
    team.sponsors.addAll(List.of(gone, other));
    team.backers.addAll(List.of(gone, other));
    SmartId id = save(team, gone, other);
    tx(
        em -> {
          Team managed = em.find(Team.class, id);
          Sponsor sponsor = em.find(Sponsor.class, gone.id);
          managed.sponsors.remove(em.find(Sponsor.class, other.id));
          managed.backers.add(em.find(Sponsor.class, other.id));
          em.remove(sponsor);
          em.remove(managed.players.get(1));
        });
    tx(em -> em.merge(team));
    tx(
        em ->
            smart(em)
                .trash()
                .include(
                    () -> {
                      em.find(Team.class, id).backers.add(em.find(Sponsor.class, other.id));
                      em.flush();
                      return id;
                    }));
    edit(
        Team.class,
        id,
        managed -> {
          managed.sponsors.clear();
          managed.backers = new ArrayList<>();
          managed.players.clear();
        });
    assertThat(namesIn(id, managed -> managed.players)).isEmpty();

    restore(idOf(gone));
    restore(idOf(team.players.get(0)));
    assertThat(namesIn(id, managed -> managed.sponsors)).containsExactly("gone");
    assertThat(namesIn(id, managed -> managed.backers)).containsExactly("gone");
    assertThat(namesIn(id, managed -> managed.players)).containsExactly("gone");
  }

  @Test
  void queriesAnswerAsIfATrashedMemberWereGone() {
    Sponsor gone = named(new Sponsor(), "gone");
    Team team = new Team();
    team.sponsors.add(gone);
    SmartId id = save(team, gone);
    tx(
        em -> {
          em.remove(em.find(Sponsor.class, gone.id));
          assertThat(
                  em.createQuery("select size(t.sponsors) from Team t", Integer.class)
                      .getSingleResult())
              .isZero();
          assertThat(
                  em.createQuery("from Team t where :s member of t.sponsors", Team.class)
                      .setParameter("s", gone)
                      .getResultList())
              .isEmpty();
        });
    assertThat(query("select t.id from Team t where t.sponsors is empty")).isEqualTo(List.of(id));
    assertThat(query("select t.id from Team t where exists (select 1 from t.sponsors)")).isEmpty();
    assertThat(query("select s.id from Team t join t.sponsors s")).isEmpty();
    assertThat(query("select count(s.id) from Team t left join t.sponsors s group by t.id"))
        .isEqualTo(List.of(0L));
    tx(
        em ->
            assertThat(
                    em.createQuery("from Team t left join fetch t.sponsors", Team.class)
                        .getSingleResult()
                        .sponsors)
                .isEmpty());
    tx(em -> assertThat(Hibernate.size(em.find(Team.class, id).sponsors)).isZero());
  }

  @Test
  void aTrashedOwnersCollectionCannotChange() {
    SmartId id = save(new Team());
    remove(id);
    failure(
        TrashedException.class,
        em -> smart(em).trash().include(() -> em.find(Team.class, id)).colours.add("red"));
  }

  @Test
  void aMemberThatMapsTheJoinColumnVersionsIt() {
    Fan fan = named(new Fan(), "ann");
    SmartId id = save(new Team(), fan);
    tx(em -> em.find(Team.class, id).fans.add(em.find(Fan.class, fan.id)));
    Instant joined = clock.instant();
    edit(Team.class, id, team -> team.fans.clear());

    assertThat(versions(fan))
        .extracting(version -> version.json().contains(id.toString()))
        .containsExactly(false, true, false);
    tx(
        em ->
            assertThat(names(smart(em).history().asOf(Team.class, id, joined).orElseThrow().fans))
                .containsExactly("ann"));
  }

  @Test
  void aPlainOwnerHidesTrashedMembersAndCanStillBeDeleted() {
    Sponsor gone = named(new Sponsor(), "gone");
    Venue first = new Venue();
    Venue second = new Venue();
    first.advertisers.add(gone);
    second.advertisers.add(gone);
    remove(save(gone, first, second));

    tx(em -> assertThat(em.find(Venue.class, first.id).advertisers).isEmpty());
    tx(em -> em.remove(em.find(Venue.class, first.id)));
    tx(em -> assertThat(em.createQuery("delete from Venue").executeUpdate()).isEqualTo(1));
    assertThat(unit.count("Venue_Sponsor")).isZero();
  }
}
