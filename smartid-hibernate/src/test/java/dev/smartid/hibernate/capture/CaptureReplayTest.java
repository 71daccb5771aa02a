package dev.smartid.hibernate.capture;

import static dev.smartid.hibernate.EntityVersion.Action.CREATED;
import static dev.smartid.hibernate.EntityVersion.Action.DELETED;
import static dev.smartid.hibernate.EntityVersion.Action.EDITED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.Database;
import jakarta.persistence.*;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.*;
import org.hibernate.annotations.OnDelete;
import org.hibernate.annotations.OnDeleteAction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Ordinary SQL, in which the drain must find no unseen change and lose none of the rows. */
class CaptureReplayTest extends OutsideWriterTest {
  private static final SmartId RATE = SmartId.parse("rate@1");
  private static final SmartId CART = SmartId.parse("cart@1");
  private static final SmartId ALBUM = SmartId.parse("album@1");

  @Entity(name = "Rate")
  @SmartEntity("rate")
  static class Rate {
    @Id Long id = 1L;
    int price = 3;
  }

  @Embeddable
  static class Line {
    String what;
    BigDecimal cost;
    Double weight;
    Instant seen;
    @NotVersioned String pin;
  }

  @Entity(name = "Cart")
  @SmartEntity("cart")
  static class Cart {
    @Id Long id = 1L;
    String name = "n";

    @ElementCollection
    @CollectionTable(name = "steps", joinColumns = @JoinColumn(name = "cart_id"))
    @Column(name = "step")
    @OnDelete(action = OnDeleteAction.CASCADE)
    List<String> steps = new ArrayList<>(List.of("a", "b"));

    @ElementCollection
    @CollectionTable(name = "cart_lines", joinColumns = @JoinColumn(name = "cart_id"))
    @MapKeyColumn(name = "code")
    @OnDelete(action = OnDeleteAction.CASCADE)
    Map<Integer, Line> entries = new HashMap<>();
  }

  @Entity(name = "Song")
  @SmartEntity("song")
  static class Song {
    @Id Long id;
  }

  @Entity(name = "Album")
  @SmartEntity("album")
  static class Album {
    @Id Long id = 1L;

    @ManyToMany
    @JoinTable(
        name = "tracks",
        joinColumns = @JoinColumn(name = "album_id"),
        inverseJoinColumns = @JoinColumn(name = "song_id"))
    @OrderColumn(name = "place")
    @OnDelete(action = OnDeleteAction.CASCADE)
    List<Song> songs = new ArrayList<>();
  }

  @Entity(name = "Shift")
  @SmartEntity("shift")
  static class Shift {
    @Id Long id = 1L;
    int staff;

    @Column(columnDefinition = "time")
    String opens;

    @Column(columnDefinition = "char(5)")
    String code = "abcde";
  }

  /** The application's clock is a little behind the database's, or in step. */
  @BeforeEach
  void synchronizeClocks() {
    clock.advance(Duration.between(clock.instant(), Instant.now().minusSeconds(1)));
  }

  @Test
  void aReloadOfTheSameRowsAfterTruncateIsNoVersion() {
    save(new Rate());
    outside("truncate table Rate", "insert into Rate (id, price) values (1, 3)");

    assertThat(actions(RATE)).containsExactly(CREATED);
  }

  @Test
  void aTransactionThatDeletesAndInsertsTheSameIsNoVersion() {
    save(new Cart());
    outsideTransaction(
        "delete from Cart",
        "insert into Cart (id, name) values (1, 'n')",
        "insert into steps (cart_id, step) values (1, 'a'), (1, 'b')");

    assertThat(documents(CART)).hasSize(1);
  }

  @Test
  void aReplaceIsUndoneWithWhatItsCascadeTook() {
    assumeTrue(database == Database.MARIADB || database == Database.MYSQL, "only they have it");
    save(new Cart());
    outside("replace into Cart (id, name) values (1, 'm')");

    assertThat(actions(CART)).containsExactly(CREATED, EDITED);
    undo(versions(CART).get(1).change());
    assertThat(unit.count("steps")).isEqualTo(2);
  }

  @Test
  void undoingAReloadKeepsTheCollection() {
    save(new Cart());
    outsideTransaction(
        "delete from Cart",
        "insert into Cart (id, name) values (1, 'n')",
        "insert into steps (cart_id, step) values (1, 'a'), (1, 'b')",
        "insert into Rate (id, price) values (1, 3)");
    undo(versions(RATE).get(0).change());

    assertThat(unit.count("steps")).isEqualTo(2);
  }

  @Test
  void passedEntriesGetNoVersionsIfAnotherWriteFollows() {
    save(new Rate());
    outside("update Rate set price = 4", "update smartid_capture set entity_type = 'hidden'");
    clock.advance(Duration.between(clock.instant(), Instant.now().plusMillis(5)));
    edit(Rate.class, RATE, rate -> rate.price = 5);
    outside("update Rate set price = 6", "update smartid_capture set entity_type = 'rate'");

    assertThat(documents(RATE))
        .containsExactly("{\"price\":3}", "{\"price\":4}", "{\"price\":5}", "{\"price\":6}");
  }

  @Test
  void aTextOverATimeColumnGetsNoBaseline() {
    assumeTrue(database != Database.POSTGRESQL, "it binds no text to a time");
    Shift shift = new Shift();
    shift.opens = "10:00:00";
    SmartId id = save(shift);
    outside("update Shift set staff = 1");

    assertThat(documents(id)).hasSize(2);
  }

  @Test
  void aPaddedTextGetsNoBaseline() {
    outside("insert into Shift (id, staff, code) values (1, 0, 'ab')");
    SmartId id = SmartId.parse("shift@1");
    versions(id);
    outside("update Shift set staff = 1");

    assertThat(actions(id)).containsExactly(CREATED, EDITED);
  }

  @Test
  void elementsThatSqlDeletesBeforeTheirOwnerGetNoBaseline() {
    Cart cart = new Cart();
    for (int i = 0; i < 400; i++) {
      Line line = new Line();
      line.what = i % 2 == 0 ? null : "w" + i;
      line.cost = new BigDecimal("1.50");
      line.weight = 1e-7 * i;
      line.seen = Instant.ofEpochMilli(1_700_000_000_000L + i);
      line.pin = "secret";
      cart.entries.put(i, line);
    }
    save(cart);
    outside("delete from cart_lines where code < 200", "delete from Cart");

    assertThat(actions(CART)).containsExactly(CREATED, EDITED, DELETED);
    assertThat(documents(CART)).noneMatch(json -> json.contains("secret"));
  }

  @Test
  void aListWithAHoleKeepsItsElementsThroughACascade() {
    outsideTransaction(
        "insert into Song (id) values (1), (2), (3)",
        "insert into Album (id) values (1)",
        "insert into tracks (album_id, place, song_id) values (1, 0, 1), (1, 2, 3)");
    versions(ALBUM);
    outside("insert into tracks (album_id, place, song_id) values (1, 1, 2)", "delete from Album");

    assertThat(documents(ALBUM))
        .containsExactly(
            "{\"songs\":[\"song@1\",\"song@3\"]}",
            "{\"songs\":[\"song@1\",\"song@2\",\"song@3\"]}",
            "{\"songs\":[\"song@1\",\"song@2\",\"song@3\"]}");
  }

  /** Autocommitted SQL and the library in turn, with few drains between. */
  @Test
  void randomWritesMakeExactlyTheirVersions() {
    Random random = new Random(7);
    List<String> expected = new ArrayList<>();
    TreeSet<String> steps = new TreeSet<>();
    String name = null;
    for (int i = 0; i < 120; i++) {
      String word = "w" + (100 + i);
      int choice = random.nextInt(9);
      String action = "EDITED";
      if (name == null) {
        steps.clear();
        name = word;
        action = "CREATED";
        if (choice < 6) {
          outside("insert into Cart (id, name) values (1, '" + word + "')");
        } else {
          Cart cart = new Cart();
          cart.name = word;
          steps.addAll(cart.steps);
          save(cart);
        }
      } else if (choice < 2) {
        outside("insert into steps (cart_id, step) values (1, '" + word + "')");
        steps.add(word);
      } else if (choice == 2 && !steps.isEmpty()) {
        outside("delete from steps where step = '" + steps.pollFirst() + "'");
      } else if (choice <= 3) {
        outside("update Cart set name = '" + (name = word) + "'");
      } else if (choice == 4) {
        name = word;
        tx(
            em -> {
              sql(em, "update Cart set name = '" + word + "'");
              em.find(Cart.class, 1L).steps.add(word);
            });
        steps.add(word);
      } else if (choice == 5) {
        name = word;
        edit(Cart.class, CART, cart -> cart.name = word);
      } else if (choice == 6) {
        action = "DELETED";
        tx(em -> sql(em, "delete from Cart"));
      } else {
        action = "DELETED";
        outside("delete from Cart");
      }
      expected.add(
          "%s {\"entries\":[],\"name\":\"%s\",\"steps\":[%s]}"
              .formatted(
                  action, name, steps.isEmpty() ? "" : '"' + String.join("\",\"", steps) + '"'));
      name = action.equals("DELETED") ? null : name;
    }

    assertThat(versions(CART).stream().map(each -> each.action() + " " + each.json()).toList())
        .containsExactlyElementsOf(expected);
  }
}
