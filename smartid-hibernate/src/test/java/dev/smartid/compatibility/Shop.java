package dev.smartid.compatibility;

import dev.smartid.SmartId;
import dev.smartid.compatibility.Hierarchies.Animal;
import dev.smartid.compatibility.Hierarchies.Disc;
import dev.smartid.compatibility.Hierarchies.Dog;
import dev.smartid.compatibility.Hierarchies.Shape;
import dev.smartid.compatibility.Hierarchies.Truck;
import dev.smartid.compatibility.Hierarchies.Vehicle;
import dev.smartid.compatibility.Keys.ByReference;
import dev.smartid.compatibility.Keys.BySequence;
import dev.smartid.compatibility.Keys.Seat;
import dev.smartid.compatibility.Relations.Album;
import dev.smartid.compatibility.Relations.Country;
import dev.smartid.compatibility.Relations.Customer;
import dev.smartid.compatibility.Relations.Favourite;
import dev.smartid.compatibility.Relations.Invoice;
import dev.smartid.compatibility.Relations.Note;
import dev.smartid.compatibility.Relations.Profile;
import dev.smartid.compatibility.Relations.Shelf;
import dev.smartid.compatibility.Relations.Track;
import dev.smartid.compatibility.Retries.Booking;
import dev.smartid.compatibility.Retries.Payment;
import dev.smartid.compatibility.Values.Attachment;
import dev.smartid.compatibility.Values.Sample;
import dev.smartid.compatibility.Values.Simple;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.Scratch;
import jakarta.persistence.EntityManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;

/**
 * An application without tenants that has stored every kind of value, key, collection and delete.
 */
final class Shop extends Application {
  static final String NAME = "shop";
  static final SmartId MAIN = SmartId.of("customer", "main");
  static final SmartId IMPORTED = SmartId.external("customer", "crm", "1001");
  static final SmartId TRASHED = SmartId.of("customer", "trashed");
  static final SmartId ERASED = SmartId.of("customer", "erased");
  static final SmartId PRUNED = SmartId.of("note", 1);
  static final SmartId PURGED = SmartId.of("note", 2);
  static final SmartId WITHOUT_HISTORY = SmartId.of("track", 33);

  Shop(Scratch scratch, String schemaAction) {
    super(
        scratch,
        schemaAction,
        Stream.of(Values.class, Keys.class, Hierarchies.class, Relations.class, Retries.class)
            .flatMap(holder -> DatabaseTest.entitiesIn(holder).stream())
            .toList(),
        Map.of());
  }

  @Override
  String name() {
    return NAME;
  }

  @Override
  void fill(Database database) {
    values(database);
    keysAndHierarchies();
    customers();
    collections();
    invoices();
    tags();
    retries();
    deletes();
    retention();
    writesInSql();
  }

  private void values(Database database) {
    Simple simple = new Simple();
    save(simple, new Simple().fill(), Sample.of(1, null).fill(), Sample.of(2, null));
    unit.run(
        em -> {
          smart(em).actor("Zoë");
          smart(em).reason("It's \"filled\" \uD83D\uDE00");
          em.find(Simple.class, simple.id).fill();
          em.find(Sample.class, 2L).fill();
          em.persist(Attachment.of(1).fill(em));
          em.persist(Attachment.of(2).fill(em));
        });
    unit.run(em -> em.merge(Sample.of(1, 0.1)));
    unit.run(em -> em.merge(Attachment.of(1)));
    if (!database.isInnoDb()) { // which has no such numbers
      save(Sample.of(3, Double.NaN), Sample.of(4, Double.POSITIVE_INFINITY), Sample.of(5, -0.0));
      edit(Sample.class, 4L, sample -> sample.measure = Double.NEGATIVE_INFINITY);
    }
  }

  private void keysAndHierarchies() {
    List<Labelled> entities = new ArrayList<>(Keys.oneOfEach());
    ByReference line = new ByReference();
    line.parent = (BySequence) entities.get(0);
    entities.addAll(
        List.of(
            line,
            new Animal(),
            new Dog(),
            new Vehicle(),
            Truck.of("A-1"),
            new Shape(),
            new Disc()));
    save(entities.toArray());
    List<SmartId> ids = unit.call(em -> entities.stream().map(smart(em)::idOf).toList());
    unit.run(em -> ids.forEach(id -> smart(em).require(Labelled.class, id).relabel("second")));

    List<Labelled> trashed = List.of(new Dog(), Truck.of("B-2"), new Disc());
    save(trashed.toArray());
    unit.run(em -> trashed.forEach(entity -> em.remove(em.merge(entity))));
  }

  private void customers() {
    save(new Country(), new Shelf());
    unit.run(
        em -> {
          for (SmartId id : List.of(MAIN, TRASHED, ERASED)) {
            em.persist(Customer.of(id));
            smart(em).attach(id, new Profile());
          }
          smart(em).upsert(Customer.class, IMPORTED, customer -> customer.phone = "555-0199");
        });
    unit.run(
        em -> {
          smart(em).link(MAIN, IMPORTED, new Favourite());
          smart(em).link(MAIN, TRASHED.child("profile"), new Favourite());
          smart(em).link(TRASHED, MAIN, new Favourite());
          smart(em)
              .link(IMPORTED, smart(em).idOf(em.find(Seat.class, new Seat().id)), new Favourite());
          smart(em).link(IMPORTED, MAIN, new Favourite());
        });
    remove(Favourite.class, IMPORTED.link("favourite", MAIN));
  }

  private void collections() {
    unit.run(
        em -> {
          List<Track> tracks = IntStream.rangeClosed(1, 5).mapToObj(Track::of).toList();
          tracks.forEach(em::persist);
          Album album = new Album();
          album.ratings.addAll(List.of(9, 10));
          album.moods.addAll(List.of("sad", "calm", "sad"));
          album.credits.addAll(Arrays.asList("b", null, "a"));
          album.titles.putAll(Map.of("en", "Hello", "de", "Hallo"));
          album.prices.add(Retries.euros("10.00"));
          album.mentions.addAll(List.of(MAIN, SmartId.of("customer", "unknown")));
          album.markets.add(em.find(Country.class, 7L));
          Stream.of(MAIN, TRASHED).forEach(id -> album.fans.add(em.find(Customer.class, id)));
          album.reviews.put(em.find(Customer.class, MAIN), "good");
          album.playlist.addAll(List.of(tracks.get(2), tracks.get(1), tracks.get(0)));
          album.tracks.addAll(tracks.subList(0, 3));
          album.singles.put("A", tracks.get(3));
          album.bonus.add(tracks.get(4));
          em.persist(album);
        });
    edit(
        Album.class,
        1L,
        album -> {
          album.ratings.add(1);
          album.titles.remove("de");
          album.prices.add(Retries.euros("2.50"));
        });
    remove(Track.class, 2L);
  }

  private void invoices() {
    unit.run(
        em -> {
          for (Invoice invoice :
              List.of(Invoice.of(1, 11, 12), Invoice.of(2, 21, 22), Invoice.of(3, 31))) {
            invoice.customer = em.find(Customer.class, invoice.id == 1 ? TRASHED : MAIN);
            invoice.country = em.find(Country.class, 7L);
            invoice.shelf = em.find(Shelf.class, new Shelf().id);
            invoice.jingle = Track.of(10 + invoice.id);
            em.persist(invoice);
          }
        });
    edit(Invoice.class, 1L, invoice -> invoice.invoiceLines.removeIf(line -> line.id == 12));
    edit(Invoice.class, 2L, invoice -> invoice.invoiceLines.removeIf(line -> line.id == 22));
    remove(Invoice.class, 2L);
    remove(Invoice.class, 3L);
    unit.run(em -> smart(em).trash().restore(SmartId.of("invoice", 3)));
  }

  private void tags() {
    unit.run(
        em -> {
          smart(em)
              .tags()
              .add(MAIN, " Key  Account ", Map.of("since", 2019))
              .tag()
              .setColor("#2a7");
          smart(em).tags().add(MAIN, "Straße").tag().setDescription("Folds to strasse");
          smart(em).tags().add(MAIN, "é".repeat(60)); // too long for a key, and so hashed
          smart(em).tags().add(MAIN, "taken off");
          smart(em).tags().add(MAIN, "retired");
          for (SmartId id : List.of(TRASHED, ERASED, SmartId.of("album", 1))) {
            smart(em).tags().add(id, "key account");
          }
        });
    unit.run(em -> smart(em).tags().remove(MAIN, "taken off"));
    unit.run(em -> em.remove(smart(em).tags().tag("retired").orElseThrow()));
  }

  private void retries() {
    SmartId edited =
        unit.call(em -> smart(em).persistOnce(Retries.payment(em, "edited")).entity().id);
    SmartId trashed =
        unit.call(em -> smart(em).persistOnce(Retries.payment(em, "trashed")).entity().id);
    SmartId redacted =
        unit.call(em -> smart(em).persistOnce(Retries.payment(em, "redacted")).entity().id);
    unit.run(em -> em.persist(Retries.payment(em, "persisted")));
    unit.run(em -> smart(em).persistOnce(Retries.booking(Retries.REQUEST)));
    unit.run(em -> smart(em).persistOnce(Retries.reading(em)));
    edit(Payment.class, edited, payment -> payment.total = Retries.euros("99.00"));
    remove(Payment.class, trashed);
    maintenance().redact(redacted, "memo");
  }

  private void deletes() {
    unit.run(
        em -> {
          smart(em).actor("bob");
          smart(em).reason("Left us");
          em.remove(em.find(Customer.class, TRASHED));
        });
    save(IntStream.rangeClosed(21, 25).mapToObj(Track::of).toArray());
    unit.run(
        em -> em.createQuery("insert into Track (id, label) values (26, 'bulk')").executeUpdate());
    unit.run(em -> em.createQuery("update Track set label = 'bulk' where id = 21").executeUpdate());
    unit.run(em -> em.createQuery("delete from Track where id in (21, 22)").executeUpdate());
    unit.factory()
        .unwrap(SessionFactory.class)
        .inStatelessTransaction(
            session -> {
              session.delete(session.get(Track.class, 23L));
              session.insert(Track.of(27));
            });
    remove(Track.class, 24L);
    Track replacement = Track.of(24);
    replacement.relabel("replaced");
    unit.run(em -> smart(em).trash().replace(replacement));
    edit(Track.class, 25L, track -> track.relabel("second"));
    unit.run(em -> smart(em).history().revert(Track.class, SmartId.of("track", 25), 1));
  }

  private void retention() {
    save(Note.of(1), Note.of(2));
    for (String label : List.of("second", "third")) {
      edit(Note.class, 1L, note -> note.relabel(label));
    }
    edit(
        Note.class,
        1L,
        note -> {
          note.relabel("fourth");
          note.draft = null;
        });
    remove(Note.class, 2L);
    clock.advance(Duration.ofDays(31));
    SmartMaintenance maintenance = maintenance().withActor("dpo").withReason("Request 12");
    maintenance.prune();
    maintenance.purge();
    maintenance.redactHistory("note", "draft");
    maintenance.redact(IMPORTED, "phone");
    edit(Album.class, 1L, album -> album.mentions.add(ERASED));
    edit(Album.class, 1L, album -> album.mentions.remove(ERASED));
    maintenance.erase(ERASED);
  }

  /** Track 30 is found by an edit, 31 and 32 by a baseline, and 33 by nothing. */
  private void writesInSql() {
    unit.sql("insert into Track (id, label) values (30, 'older'), (31, 'older'), (32, 'older')");
    edit(Track.class, 30L, track -> track.relabel("second"));
    unit.sql("update Track set smartid_trashed = 1000000032 where id = 32");
    unit.sql("update Track set label = 'outside' where id = 27");
    maintenance().baseline();
    unit.sql("insert into Track (id, label) values (33, 'older')");
  }

  @Override
  List<String> answers() {
    Answers answers = new Answers(this);
    answers.aboutEverything(ERASED, PURGED, WITHOUT_HISTORY);
    for (SmartId id : List.of(MAIN, IMPORTED, TRASHED)) {
      answers.ask("links from " + id, em -> smart(em).linksFrom(id, Favourite.class));
      answers.ask("links to " + id, em -> smart(em).linksTo(id, Favourite.class));
    }
    answers.ask("tagged STRASSE", em -> smart(em).tags().taggedWith("STRASSE"));
    answers.ask(
        "tagged_all",
        em ->
            em.createQuery("from Customer c where tagged_all(c, 'key account')", Customer.class)
                .getResultList());
    for (String reference : List.of("edited", "trashed", "redacted", "persisted")) {
      Function<EntityManager, Payment> request = em -> Retries.payment(em, reference);
      String name = "payment " + reference;
      answers.retry(name, request, payment -> {});
      answers.retry(name + ", as inserted", request, payment -> payment.channel = "web");
      answers.retry(
          name + ", other scale", request, payment -> payment.total = Retries.euros("10"));
      answers.retry(
          name + ", other total", request, payment -> payment.total = Retries.euros("99"));
      answers.retry(name + ", other payer", request, payment -> payment.payer = null);
      answers.retry(name + ", other purposes", request, payment -> payment.purposes.add("food"));
      answers.retry(
          name + ", other fee", request, payment -> payment.fees.forEach(fee -> fee.cents++));
      answers.retry(name + ", other memo", request, payment -> payment.memo = "June");
    }
    Function<EntityManager, Booking> request = em -> Retries.booking(Retries.REQUEST);
    answers.retry("booking, other times", request, booking -> {});
    answers.retry("booking, other seats", request, booking -> booking.seats++);
    answers.retry("reading", Retries::reading, reading -> {});
    answers.retry("reading, other label", Retries::reading, reading -> reading.relabel("other"));
    return answers.lines();
  }
}
