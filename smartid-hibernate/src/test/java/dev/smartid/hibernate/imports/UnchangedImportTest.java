package dev.smartid.hibernate.imports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.ImportReport;
import dev.smartid.hibernate.Importer;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.OneToOne;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.hibernate.annotations.FractionalSeconds;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** A record that leaves its row as it is counts as unchanged, and nothing is written for it. */
@OnEveryDatabase
class UnchangedImportTest {
  private static final SmartId ID = SmartId.of("article", "a");
  private static final BigDecimal PRICE = new BigDecimal("1.005");

  /** Has no {@code equals}. */
  static class Spec {
    public String colour;
    public Map<String, Long> sizes = new LinkedHashMap<>();
    public Map<String, Object> extras = new LinkedHashMap<>();
  }

  /** Has no {@code equals}. */
  static class Paint {
    String colour;

    Paint(String colour) {
      this.colour = colour;
    }
  }

  static class PaintConverter implements AttributeConverter<Paint, String> {
    @Override
    public String convertToDatabaseColumn(Paint paint) {
      return paint == null ? null : paint.colour;
    }

    @Override
    public Paint convertToEntityAttribute(String colour) {
      return colour == null ? null : new Paint(colour);
    }
  }

  @Embeddable
  record Cost(@Column(precision = 10, scale = 2) BigDecimal net, String unit) {}

  @Entity(name = "Article")
  @SmartEntity
  static class Article {
    @Id String code;
    @Version int lockNumber;

    @Column(precision = 10, scale = 2)
    BigDecimal price;

    /** The mapping has two decimals by default, and the column four. */
    @Column(columnDefinition = "numeric(10,4)")
    BigDecimal rate;

    @Column(columnDefinition = "numeric(10,2)")
    Double weight;

    @Column(columnDefinition = "float(24)")
    Double ratio;

    Float share;
    Instant seen;
    OffsetDateTime opened;

    @FractionalSeconds(0)
    LocalDateTime counted;

    LocalTime opens;

    @Column(columnDefinition = "char(8)")
    String shelf;

    String title;

    @JdbcTypeCode(SqlTypes.JSON)
    Spec spec;

    @Convert(converter = PaintConverter.class)
    Paint converted;

    @Embedded Cost cost;
    @ElementCollection Set<BigDecimal> offers = new HashSet<>();
    @ElementCollection @OrderColumn List<Cost> costs = new ArrayList<>();
    @ElementCollection Map<String, BigDecimal> fees = new HashMap<>();

    @OneToOne(cascade = CascadeType.ALL)
    Stock stock;
  }

  @Entity(name = "Stock")
  @SmartEntity
  static class Stock {
    @Id @GeneratedValue Long id;
    BigDecimal worth;
  }

  @Parameter Database database;
  private Scratch scratch;
  private Unit unit;

  @BeforeEach
  void start() {
    scratch = database.createScratch();
    unit = new Unit(scratch, List.of(Article.class, Stock.class), Map.of());
  }

  @AfterEach
  void stop() {
    unit.close();
    scratch.close();
  }

  private static Spec spec(String colour) {
    Spec spec = new Spec();
    spec.colour = colour;
    spec.sizes.put("width", 2L);
    spec.sizes.put("top", 1L);
    spec.extras.put("deposit", new BigDecimal("1.50"));
    return spec;
  }

  private static void fill(Article article) {
    article.price = PRICE;
    article.rate = PRICE;
    article.weight = 2.256;
    article.ratio = 0.123456789;
    article.share = 0.12345678f;
    article.seen = Instant.parse("2026-05-01T12:00:00.123456789Z");
    article.opened = OffsetDateTime.parse("2026-05-01T12:00:00.123456789+02:00");
    article.counted = LocalDateTime.parse("2026-05-01T12:00:00.7");
    article.opens = LocalTime.parse("08:00:00.7");
    article.shelf = "B2 ";
    article.title = "Lamp";
    article.spec = spec("red");
    article.converted = new Paint("red");
    article.cost = new Cost(PRICE, "EUR");
    article.offers = new HashSet<>(Set.of(PRICE, BigDecimal.TEN));
    article.costs.clear();
    article.costs.addAll(List.of(new Cost(PRICE, "EUR"), new Cost(PRICE, "USD")));
    article.fees.put("post", PRICE);
    if (article.stock == null) {
      article.stock = new Stock();
    }
    article.stock.worth = PRICE;
  }

  private ImportReport run(Consumer<Article> change) {
    ImportReport report =
        Importer.of(unit.factory(), Article.class)
            .run(
                Stream.of(ID),
                id -> id,
                (id, article) -> {
                  fill(article);
                  change.accept(article);
                });
    assertThat(report.failures()).isEmpty();
    return report;
  }

  private void upsert(Consumer<Article> afterwards) {
    unit.run(
        em -> {
          Article article =
              SmartSession.of(em).upsert(Article.class, ID, UnchangedImportTest::fill).entity();
          em.flush();
          afterwards.accept(article);
        });
  }

  @Test
  void valuesThatAreStoredAlikeAreNoChange() {
    run(article -> {});
    List<String> trips =
        new ArrayList<>(
            unit.log().during(() -> assertThat(run(article -> {}).unchanged()).isOne()));
    trips.addAll(unit.tripsOfUpsert(() -> upsert(article -> {})));
    assertThat(trips).noneMatch(sql -> sql.matches("(?s)(insert|update|delete) .*"));
  }

  @Test
  void theSmallestChangeThatAColumnKeepsIsWritten() {
    Map<String, Consumer<Article>> changes = new TreeMap<>();
    changes.put("price", article -> article.price = new BigDecimal("1.004"));
    changes.put("rate", article -> article.rate = new BigDecimal("1.0051"));
    changes.put("weight", article -> article.weight = 2.254);
    changes.put("ratio", article -> article.ratio = 0.123458);
    changes.put("seen", article -> article.seen = article.seen.plusNanos(1_000));
    changes.put("counted", article -> article.counted = article.counted.plusSeconds(1));
    changes.put("shelf", article -> article.shelf = " B2");
    changes.put("title", article -> article.title = "Lamp ");
    changes.put("spec", article -> article.spec.sizes.put("top", 3L));
    changes.put("extras", article -> article.spec.extras.put("deposit", new BigDecimal("1.51")));
    changes.put("converted", article -> article.converted.colour = "Red");
    changes.put("cost", article -> article.cost = new Cost(PRICE, "USD"));
    changes.put("offers", article -> article.offers = Set.of(PRICE, new BigDecimal("1.5")));
    changes.put("costs", article -> article.costs.add(article.costs.remove(0)));
    changes.put("fees", article -> article.fees.put("post", new BigDecimal("1.004")));
    changes.put("stock", article -> article.stock.worth = new BigDecimal("1.004"));
    run(article -> {});
    changes.forEach(
        (field, change) -> {
          long versions = unit.count("smartid_history");
          assertThat(run(change).updated()).as(field).isOne();
          assertThat(run(article -> {}).updated()).as(field).isOne();
          assertThat(unit.count("smartid_history")).as(field).isEqualTo(versions + 2);
        });
  }

  @Test
  void aLaterChangeInsideAValueWithoutEqualsIsWritten() {
    run(article -> {});
    upsert(article -> article.spec.colour = "green");
    assertThat(unit.call(em -> em.find(Article.class, "a")).spec.colour).isEqualTo("green");
    run(article -> {});
    upsert(article -> article.converted.colour = "blue");
    assertThat(unit.call(em -> em.find(Article.class, "a")).converted.colour).isEqualTo("blue");
  }
}
