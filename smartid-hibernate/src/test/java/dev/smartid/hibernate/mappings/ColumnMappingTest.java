package dev.smartid.hibernate.mappings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.smartid.ReferencedException;
import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.testing.Database;
import jakarta.persistence.Column;
import jakarta.persistence.DiscriminatorColumn;
import jakarta.persistence.DiscriminatorValue;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.RollbackException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.annotations.Any;
import org.hibernate.annotations.AnyDiscriminatorValue;
import org.hibernate.annotations.AnyKeyJavaClass;
import org.hibernate.annotations.Cascade;
import org.hibernate.annotations.ColumnTransformer;
import org.hibernate.annotations.DiscriminatorFormula;
import org.hibernate.annotations.DynamicUpdate;
import org.hibernate.annotations.Formula;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.annotations.JoinColumnOrFormula;
import org.hibernate.annotations.JoinFormula;
import org.hibernate.annotations.ManyToAny;
import org.hibernate.annotations.OptimisticLockType;
import org.hibernate.annotations.OptimisticLocking;
import org.hibernate.annotations.SQLDelete;
import org.hibernate.annotations.SQLInsert;
import org.hibernate.annotations.SQLRestriction;
import org.hibernate.annotations.Struct;
import org.hibernate.jdbc.Expectation;
import org.hibernate.type.SqlTypes;
import org.junit.jupiter.api.Test;

/** Columns that are transformed, computed, polymorphic or written by the application's own SQL. */
class ColumnMappingTest extends MappingTest {

  @MappedSuperclass
  abstract static class Patient extends Keyed {
    String name;

    abstract String diagnosis();

    abstract void diagnose(String text);
  }

  @MappedSuperclass
  abstract static class Tally extends Keyed {
    int hits;
  }

  interface OnH2 {
    @Entity(name = "Tally")
    @SmartEntity
    @SQLInsert(
        sql = "merge into Tally (hits, id) key (id) values (?, ?)",
        verify = Expectation.None.class)
    class Upserted extends Tally {}

    @Entity(name = "Patient")
    @SmartEntity
    class Encrypted extends Patient {
      @Column(columnDefinition = "varbinary(200)", nullable = false)
      @ColumnTransformer(
          read = "rtrim(utf8tostring(decrypt('AES', X'0102', illness)), char(0))",
          write = "encrypt('AES', X'0102', stringtoutf8(?))")
      String illness;

      @Override
      String diagnosis() {
        return illness;
      }

      @Override
      void diagnose(String text) {
        illness = text;
      }
    }
  }

  interface OnPostgreSql {
    @Entity(name = "Tally")
    @SmartEntity
    @SQLInsert(
        sql =
            "insert into Tally (hits, id) values (?, ?) on conflict (id) do update set hits = excluded.hits",
        verify = Expectation.None.class)
    class Upserted extends Tally {}

    @Entity(name = "Patient")
    @SmartEntity
    class Encrypted extends Patient {
      @Column(columnDefinition = "bytea", nullable = false)
      @ColumnTransformer(
          read = "reverse(convert_from(illness, 'UTF8'))",
          write = "convert_to(reverse(?), 'UTF8')")
      String illness;

      @Override
      String diagnosis() {
        return illness;
      }

      @Override
      void diagnose(String text) {
        illness = text;
      }
    }

    @Embeddable
    @Struct(name = "place")
    record Place(String city, Integer floor) {}

    @Entity(name = "Parcel")
    @SmartEntity
    class Parcel extends Keyed {
      Place origin;
      Place[] stops;

      @JdbcTypeCode(SqlTypes.SQLXML)
      String label;
    }
  }

  interface OnInnoDb {
    @Entity(name = "Tally")
    @SmartEntity
    @SQLInsert(
        sql =
            "insert into Tally (hits, id) values (?, ?) on duplicate key update hits = values(hits)",
        verify = Expectation.None.class)
    class Upserted extends Tally {}

    @Entity(name = "Patient")
    @SmartEntity
    class Encrypted extends Patient {
      @Column(columnDefinition = "varbinary(200)", nullable = false)
      @ColumnTransformer(
          read = "cast(aes_decrypt(illness, 'k') as char)",
          write = "aes_encrypt(?, 'k')")
      String illness;

      @Override
      String diagnosis() {
        return illness;
      }

      @Override
      void diagnose(String text) {
        illness = text;
      }
    }
  }

  @Entity(name = "Plank")
  @SmartEntity
  static class Plank extends Keyed {
    @Column(unique = true)
    @ColumnTransformer(read = "millimetres / 10", write = "? * 10")
    Integer millimetres;

    @ColumnTransformer(write = "upper(?)")
    String wood;
  }

  @Entity(name = "Beam")
  @SmartEntity
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  abstract static class Beam extends Keyed {
    @ColumnTransformer(read = "span / 2", write = "? * 2")
    Double span;

    @ElementCollection
    @Column(name = "hole")
    @ColumnTransformer(read = "hole - 1", write = "? + 1")
    Set<Integer> holes = new HashSet<>();

    @JdbcTypeCode(SqlTypes.SQLXML)
    String drawing;
  }

  @Entity(name = "Girder")
  static class Girder extends Beam {}

  @Entity(name = "Term")
  @SmartEntity
  @IdClass(TermKey.class)
  static class Term {
    @Id String code;
    @Id String kind;
  }

  record TermKey(String code, String kind) {}

  @Entity(name = "Form")
  @SmartEntity
  static class Form extends Keyed {
    @ManyToOne
    @JoinColumnOrFormula(column = @JoinColumn(name = "country", referencedColumnName = "code"))
    @JoinColumnOrFormula(formula = @JoinFormula(value = "'country'", referencedColumnName = "kind"))
    Term country;
  }

  @Entity(name = "Blog")
  @SmartEntity
  static class Blog extends Keyed {
    String language;

    @Formula("(select count(*) from Post p where p.blog_id = id or p.title = 'from Post')")
    int posts;

    @Formula(
        "(select count(*) from Post_labels l, Post as p where l.Post_id = p.id and p.blog_id = id)")
    int labels;

    @Formula("(select count(*) from Post_labels)")
    int allLabels;

    @Formula("(select count(*) from Post p where p.smartid_trashed <> 0)")
    int trashed;

    @ManyToOne
    @NotVersioned
    @JoinFormula("(select max(p.id) from Post p where p.blog_id = id group by p.blog_id)")
    Post latest;

    @ManyToOne
    @JoinFormula("upper(language)")
    Tongue tongue;
  }

  @Entity(name = "Tongue")
  @SmartEntity
  static class Tongue {
    @Id String code;
    String name;
  }

  @Entity(name = "Post")
  @SmartEntity
  static class Post extends Keyed {
    String title;

    @ManyToOne(fetch = FetchType.LAZY)
    Blog blog;

    @ElementCollection Set<String> labels = new HashSet<>();
  }

  @Entity(name = "Account")
  @SmartEntity
  @DiscriminatorFormula("case when overdraft is null then 'S' else 'C' end")
  @DiscriminatorValue("S")
  static class Account extends Keyed {
    String holder;
  }

  @Entity(name = "Checking")
  @DiscriminatorValue("C")
  static class Checking extends Account {
    Integer overdraft;
  }

  @Entity(name = "Memo")
  static class Memo {
    @Id Long id;
  }

  @Entity(name = "Remark")
  @SmartEntity
  static class Remark extends Keyed {
    @Any
    @AnyKeyJavaClass(Long.class)
    @JoinColumn(name = "subject_id")
    @Column(name = "subject_type")
    @AnyDiscriminatorValue(discriminator = "A", entity = Account.class)
    @AnyDiscriminatorValue(discriminator = "M", entity = Memo.class)
    Object subject;

    @ManyToAny
    @AnyKeyJavaClass(Long.class)
    @JoinTable(name = "Remark_related", inverseJoinColumns = @JoinColumn(name = "related_id"))
    @Column(name = "related_type")
    @AnyDiscriminatorValue(discriminator = "A", entity = Account.class)
    @AnyDiscriminatorValue(discriminator = "M", entity = Memo.class)
    Set<Object> related = new HashSet<>();
  }

  @SuppressWarnings({
    "deprecation",
    "removal"
  }) // Hibernate 6.6 has no other way to cascade through an @Any
  @Entity(name = "Folder")
  @SmartEntity
  static class Folder extends Keyed {
    @Any
    @Cascade(org.hibernate.annotations.CascadeType.REMOVE)
    @AnyKeyJavaClass(Long.class)
    @JoinColumn(name = "content_id")
    @Column(name = "content_type")
    @AnyDiscriminatorValue(discriminator = "S", entity = Sale.class)
    Object content;
  }

  @Embeddable
  @DiscriminatorColumn(name = "method")
  @DiscriminatorValue("cash")
  static class Payment {
    Integer amount;
  }

  @Embeddable
  @DiscriminatorValue("card")
  static class CardPayment extends Payment {
    String brand;
    @NotVersioned String cardNumber;
  }

  @Entity(name = "Sale")
  @SmartEntity
  static class Sale extends Keyed {
    @Embedded Payment payment;
  }

  @MappedSuperclass
  abstract static class Locked extends Keyed {
    String colour;
    Integer size;
    @ManyToOne Memo memo;
    Weight weight = new Weight(1, null);
  }

  @Embeddable
  record Weight(Integer grams, String tare) {}

  @Entity(name = "DirtyLocked")
  @SmartEntity
  @DynamicUpdate
  @OptimisticLocking(type = OptimisticLockType.DIRTY)
  static class DirtyLocked extends Locked {}

  @Entity(name = "AllLocked")
  @SmartEntity
  @DynamicUpdate
  @OptimisticLocking(type = OptimisticLockType.ALL)
  static class AllLocked extends Locked {}

  @Entity(name = "Shout")
  @SmartEntity
  @SQLInsert(sql = "insert into Shout (words, id) values (upper(?), ?)")
  static class Shout extends Keyed {
    String words;
  }

  @Entity(name = "Coupon")
  @SmartEntity(keep = Keep.HISTORY)
  @SQLDelete(sql = "update Coupon set withdrawn = 1 where id = ?")
  @SQLRestriction("withdrawn = 0")
  static class Coupon extends Keyed {
    int withdrawn;
  }

  @Entity(name = "Vault")
  @SmartEntity(keep = Keep.TRASH)
  static class Vault extends Keyed {
    String salt;

    @ColumnTransformer(read = "concat(password, salt)")
    String password;
  }

  @Override
  protected List<Class<?>> entities() {
    Class<?> own = oneOf(OnH2.class, OnPostgreSql.class, OnInnoDb.class);
    return Stream.of(
            entitiesIn(getClass()),
            entitiesIn(own),
            List.<Class<?>>of(Payment.class, CardPayment.class))
        .flatMap(List::stream)
        .toList();
  }

  private <T> T oneOf(T onH2, T onPostgreSql, T onInnoDb) {
    return database.isInnoDb() ? onInnoDb : database == Database.H2 ? onH2 : onPostgreSql;
  }

  private Patient patient(String diagnosis) {
    Patient patient =
        oneOf(new OnH2.Encrypted(), new OnPostgreSql.Encrypted(), new OnInnoDb.Encrypted());
    return with(1, patient, it -> it.diagnose(diagnosis));
  }

  @Test
  void anEncryptedColumnStaysEncryptedInTheHistory() {
    SmartId id = save(patient("measles"));
    edit(Patient.class, id, patient -> patient.diagnose("mumps"));
    execute("update Patient set name = 'Ann'");

    assertOwnVersions(id, 3);
    assertThat(versions(id))
        .allSatisfy(
            version ->
                assertThat(version.json())
                    .contains("\"illness\":{\"bytes\":")
                    .doesNotContain("measles", "mumps"));
    assertThat(diff(id, 1, 2)).containsExactly(new Change("illness", "measles", "mumps"));
    assertThat(at(Patient.class, id, 3, Patient::diagnosis)).isEqualTo("mumps");

    revert(id, 1);
    remove(id);
    restore(id);
    assertThat(now(Patient.class, id, Patient::diagnosis)).isEqualTo("measles");
  }

  @Test
  void aRedactedEncryptedColumnStillLoads() {
    SmartId id = save(patient("measles"));
    try (EntityManager earlier = unit.factory().createEntityManager()) {
      Patient loaded = find(earlier, Patient.class, id);
      maintenance().redact(id, "illness");
      earlier.getTransaction().begin();
      loaded.name = "Ann";
      earlier.getTransaction().commit();
    }

    assertThat(now(Patient.class, id, Patient::diagnosis)).asString().startsWith("redacted-");
    assertThat(at(Patient.class, id, 1, Patient::diagnosis)).asString().startsWith("redacted-");
  }

  @Test
  void aVersionHasWhatTheTransformerStored() {
    SmartId id =
        save(
            with(
                1,
                new Plank(),
                plank -> {
                  plank.millimetres = 5;
                  plank.wood = "oak";
                }));
    edit(Plank.class, id, plank -> plank.millimetres = null);
    remove(id);
    tx(em -> smart(em).trash().replace(with(1, new Plank(), plank -> plank.millimetres = 7)));

    assertThat(versions(id).get(0).json()).isEqualTo("{\"millimetres\":50,\"wood\":\"OAK\"}");
    assertThat(diff(id, 1, 2)).containsExactly(new Change("millimetres", 5, null));
    assertThat(unit.count("Plank where millimetres = 70")).isOne();
  }

  @Test
  void transformersWorkInCollectionsAndWithATablePerClass() {
    SmartId id =
        save(
            with(
                1,
                new Girder(),
                beam -> {
                  beam.span = 1.25;
                  beam.holes.add(3);
                  beam.drawing = "<a/>";
                }));
    Function<Beam, List<?>> state =
        beam -> List.of(beam.span, Set.copyOf(beam.holes), beam.drawing);
    Object first = now(Beam.class, id, state);
    edit(
        Beam.class,
        id,
        beam -> {
          beam.span = null;
          beam.holes.clear();
          beam.drawing = null;
        });

    assertThat(at(Beam.class, id, 1, state)).isEqualTo(first);
    revert(id, 1);
    assertThat(now(Beam.class, id, state)).isEqualTo(first);
  }

  @Test
  void aJoinOnAColumnAndAFormulaIsAReference() {
    Term norway = new Term();
    norway.code = "NO";
    norway.kind = "country";
    SmartId term = save(norway);
    SmartId id = save(with(1, new Form(), form -> form.country = norway));
    edit(Form.class, id, form -> form.country = null);

    assertThat(diff(id, 1, 2)).containsExactly(new Change("country", term, null));
    revert(id, 1);
    assertThat(now(Form.class, id, form -> form.country.code)).isEqualTo("NO");
    assertThatThrownBy(() -> maintenance().erase(term)).isInstanceOf(ReferencedException.class);
    maintenance().redact(id, "country");
    assertThat(maintenance().erase(term).erased()).containsExactly(term);
  }

  @Test
  void structsXmlAndArraysOfStructsAreVersioned() {
    assumeThat(database).as("only PostgreSQL has structs").isEqualTo(Database.POSTGRESQL);
    OnPostgreSql.Place oslo = new OnPostgreSql.Place("Oslo, \"S\" \\", 1);
    OnPostgreSql.Place rome = new OnPostgreSql.Place("Rome", null);
    SmartId id =
        save(
            with(
                1,
                new OnPostgreSql.Parcel(),
                parcel -> {
                  parcel.origin = oslo;
                  parcel.stops = new OnPostgreSql.Place[] {rome, rome};
                  parcel.label = "<to>Ann</to>";
                }));
    edit(
        OnPostgreSql.Parcel.class,
        id,
        parcel -> {
          parcel.origin = rome;
          parcel.stops = null;
          parcel.label = "<to>Bob</to>";
        });

    assertThat(diff(id, 1, 2))
        .hasSize(3)
        .contains(
            new Change("label", "<to>Ann</to>", "<to>Bob</to>"), new Change("origin", oslo, rome));
    revert(id, 1);
    assertThat(
            listNow(
                OnPostgreSql.Parcel.class,
                id,
                parcel -> List.of(parcel.origin, parcel.stops[0], parcel.stops[1])))
        .containsExactly(oslo, rome, rome);
  }

  @Test
  void formulasDoNotSeeTrashedRows() {
    Blog blog = with(1, new Blog());
    Consumer<Post> labelled =
        post -> {
          post.blog = blog;
          post.labels.add("news");
        };
    SmartId id = save(blog, with(1, new Post(), labelled), with(2, new Post(), labelled));
    Function<Blog, List<?>> formulas =
        it -> List.of(it.posts, it.labels, it.allLabels, it.trashed, it.latest.id.intValue());

    remove(SmartId.of("post", 2));
    assertThat(listNow(Blog.class, id, formulas)).containsExactly(1, 1, 1, 1, 1);
    assertThat(query("select posts from Blog")).isEqualTo(List.of(1));

    restore(SmartId.of("post", 2));
    assertThat(listNow(Blog.class, id, formulas)).containsExactly(2, 2, 2, 0, 2);
    assertOwnVersions(id, 1);

    remove(SmartId.of("post", 2));
    purge();
    assertThat(unit.count("Post")).isOne();
  }

  @Test
  void aJoinOnAFormulaOfTheRowIsAReference() {
    for (String code : List.of("EN", "DE")) {
      Tongue tongue = new Tongue();
      tongue.code = code;
      tongue.name = "old";
      save(tongue);
    }
    SmartId english = SmartId.of("tongue", "EN");
    SmartId id = save(with(1, new Blog(), blog -> blog.language = "en"));
    edit(Blog.class, id, blog -> blog.language = "de");
    clock.advance(Duration.ofSeconds(1));
    edit(Tongue.class, english, tongue -> tongue.name = "new");

    assertThat(diff(id, 1, 2)).contains(new Change("tongue", english, SmartId.of("tongue", "DE")));
    assertThat(at(Blog.class, id, 1, blog -> blog.tongue.code + blog.tongue.name))
        .isEqualTo("ENold");

    revert(id, 1);
    remove(english);
    assertThat(now(Blog.class, id, blog -> blog.tongue.name)).isEqualTo("new");
    assertThatThrownBy(() -> maintenance().erase(english)).isInstanceOf(ReferencedException.class);
  }

  @Test
  void aDiscriminatorFormulaTellsTheClassOfEachVersion() {
    SmartId id = save(with(1, new Checking(), account -> account.overdraft = 100));
    execute("update Checking set overdraft = null");
    edit(Account.class, id, account -> account.holder = "Ann");
    remove(id);
    restore(id);

    assertOwnVersions(id, 5);
    assertThat(at(Checking.class, id, 1, account -> account.overdraft)).isEqualTo(100);
    assertThat(at(Account.class, id, 3, Function.identity())).isExactlyInstanceOf(Account.class);
  }

  @Test
  void anAnyLeadsToItsTargetOfThatTime() {
    Account account = with(1, new Account(), it -> it.holder = "Ann");
    Memo memo = new Memo();
    memo.id = 1L;
    SmartId accountId = save(account);
    tx(em -> em.persist(memo));
    SmartId id =
        save(
            with(
                1,
                new Remark(),
                remark -> {
                  remark.subject = account;
                  remark.related.addAll(List.of(account, memo));
                }));
    clock.advance(Duration.ofSeconds(1));
    tx(
        em -> {
          Remark remark = find(em, Remark.class, id);
          remark.subject = em.find(Memo.class, 1L);
          remark.related.clear();
          em.find(Account.class, 1L).holder = "Bob";
        });

    assertThat(versions(id).get(0).json())
        .isEqualTo(
            "{\"related\":[\"account@1\",{\"key\":1,\"type\":\"M\"}],\"subject\":\"account@1\"}");
    assertThat(diff(id, 1, 2))
        .contains(new Change("subject", accountId, Map.of("type", Memo.class, "id", 1L)));
    assertThat(
            at(
                Remark.class,
                id,
                1,
                remark -> ((Account) remark.subject).holder + remark.related.size()))
        .isEqualTo("Ann2");

    remove(accountId);
    assertThatThrownBy(() -> revert(id, 1)).isInstanceOf(TrashedException.class);
    purge();
    restore(accountId); // which the remark's first version has kept
    revert(id, 1);
    assertThat(
            now(
                Remark.class,
                id,
                remark ->
                    ((Account) Hibernate.unproxy(remark.subject)).holder + remark.related.size()))
        .isEqualTo("Bob2");

    assertThatThrownBy(() -> maintenance().erase(accountId))
        .isInstanceOf(ReferencedException.class);
    maintenance().redact(id, "subject", "related");
    assertThat(maintenance().erase(accountId).erased()).containsExactly(accountId);
  }

  @Test
  void aRemoveCascadesThroughAnAny() {
    Sale sale = with(1, new Sale(), it -> it.payment = new Payment());
    SmartId content = save(sale);
    SmartId id = save(with(1, new Folder(), folder -> folder.content = sale));

    remove(id);
    assertThat(isTrashed(content)).isTrue();
    restore(id);
    assertThat(isTrashed(content)).isFalse();
    remove(id);
    purge();
    assertThat(unit.count("Sale")).isZero();
  }

  @Test
  void anEmbeddableKeepsItsSubclass() {
    CardPayment card = new CardPayment();
    card.amount = 5;
    card.brand = "Visa";
    card.cardNumber = "4111";
    Payment cash = new Payment();
    cash.amount = 5;
    SmartId id = save(with(1, new Sale(), sale -> sale.payment = card));
    edit(Sale.class, id, sale -> sale.payment = cash);

    assertThat(versions(id).get(0).json())
        .isEqualTo("{\"payment\":{\"@class\":\"card\",\"amount\":5,\"brand\":\"Visa\"}}");
    assertThat(diff(id, 1, 2))
        .containsExactly(
            new Change("payment.@class", "card", "cash"),
            new Change("payment.brand", "Visa", null));
    assertThat(at(Sale.class, id, 2, sale -> sale.payment)).isExactlyInstanceOf(Payment.class);

    revert(id, 1);
    assertThat(now(Sale.class, id, sale -> ((CardPayment) sale.payment).brand)).isEqualTo("Visa");
    maintenance().redact(id, "payment.brand");
    assertThat(at(Sale.class, id, 1, sale -> sale.payment)).isExactlyInstanceOf(CardPayment.class);
  }

  @Test
  void optimisticLockingByColumnsGuardsUpdatesAndRemovals() {
    for (Locked created : List.of(new DirtyLocked(), new AllLocked())) {
      SmartId id = save(with(1, created, it -> it.colour = "red"));

      assertThat(fails(id, "green", (em, stale) -> stale.colour = "blue")).isTrue();
      assertThat(fails(id, "pink", (em, stale) -> stale.size = 2))
          .isEqualTo(created instanceof AllLocked);
      assertThat(fails(id, null, EntityManager::remove)).isTrue();
      assertThat(isTrashed(id)).isFalse();

      remove(id);
      restore(id);
      revert(id, 1);
      assertOwnVersions(id, created instanceof AllLocked ? 7 : 8);
    }
  }

  /** Whether a write fails after another transaction has changed the colour. */
  private boolean fails(SmartId id, String colour, BiConsumer<EntityManager, Locked> write) {
    try (EntityManager em = unit.factory().createEntityManager()) {
      Locked stale = find(em, Locked.class, id);
      edit(Locked.class, id, other -> other.colour = colour);
      em.getTransaction().begin();
      write.accept(em, stale);
      em.getTransaction().commit();
      return false;
    } catch (RollbackException e) {
      assertThat(e).hasCauseInstanceOf(OptimisticLockException.class);
      return true;
    }
  }

  @Test
  void withoutATrashACustomDeleteIsVersionedAsItWrote() {
    SmartId id = save(with(1, new Coupon()));
    remove(id);

    assertOwnVersions(id, 2);
    assertThat(diff(id, 1, 2)).containsExactly(new Change("withdrawn", 0, 1));
  }

  @Test
  void withoutAHistoryNoFieldIsRefused() {
    SmartId id =
        save(
            with(
                1,
                new Vault(),
                vault -> {
                  vault.password = "a";
                  vault.salt = "b";
                }));
    remove(id);
    restore(id);

    assertThat(now(Vault.class, id, vault -> vault.password)).isEqualTo("ab");
  }

  @Test
  void aCustomInsertThatUpdatesKeepsTheEarlierState() {
    unit.sql("insert into Tally (id, hits) values (1, 1)");
    Tally tally = oneOf(new OnH2.Upserted(), new OnPostgreSql.Upserted(), new OnInnoDb.Upserted());
    SmartId id = save(with(1, tally, it -> it.hits = 2));

    assertThat(versions(id))
        .extracting(EntityVersion::kind)
        .containsExactly(EntityVersion.Kind.BASELINE, EntityVersion.Kind.CHANGED);
    assertThat(diff(id, 1, 2)).containsExactly(new Change("hits", 1, 2));
  }

  @Test
  void aReusedKeyIsWrittenByTheApplicationsOwnSql() {
    SmartId shout = save(with(1, new Shout()));
    SmartId patient = save(patient("measles"));
    remove(shout);
    remove(patient);
    save(with(1, new Shout(), it -> it.words = "again"), patient("mumps"));

    assertThat(now(Shout.class, shout, it -> it.words)).isEqualTo("AGAIN");
    assertThat(at(Patient.class, patient, 3, Patient::diagnosis)).isEqualTo("mumps");
  }

  @Test
  void aCustomInsertIsVersionedAsItWrote() {
    SmartId id = save(with(1, new Shout(), shout -> shout.words = "hi"));
    edit(Shout.class, id, shout -> shout.words = "ho");
    execute("insert into Shout (id, words) values (2, 'hey')");

    assertOwnVersions(id, 2);
    assertThat(diff(id, 1, 2)).containsExactly(new Change("words", "HI", "ho"));
    assertOwnVersions(SmartId.of("shout", 2), 1);
  }
}
