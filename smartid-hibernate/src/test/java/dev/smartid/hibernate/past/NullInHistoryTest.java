package dev.smartid.hibernate.past;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.History;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/** A converter is not asked about a value that a version does not have. */
class NullInHistoryTest extends DatabaseTest {
  record Sku(String text) {}

  static class Strict implements AttributeConverter<Sku, String> {
    @Override
    public String convertToDatabaseColumn(Sku sku) {
      return sku.text();
    }

    @Override
    public Sku convertToEntityAttribute(String text) {
      return new Sku(text.strip());
    }
  }

  static class Lenient implements AttributeConverter<Sku, String> {
    @Override
    public String convertToDatabaseColumn(Sku sku) {
      return sku == null ? null : sku.text();
    }

    @Override
    public Sku convertToEntityAttribute(String text) {
      return new Sku(Objects.requireNonNullElse(text, "none"));
    }
  }

  @Embeddable
  static class Packing {
    String size = "small";

    @Convert(converter = Strict.class)
    @Column(nullable = false)
    Sku carton = new Sku("c");
  }

  @Entity(name = "Product")
  @SmartEntity
  static class Product {
    @Id Long id = 1L;

    @Convert(converter = Strict.class)
    @Column(nullable = false)
    Sku sku = new Sku("a");

    @Convert(converter = Lenient.class)
    Sku spare = new Sku("b");

    @Embedded Packing packing = new Packing();
  }

  @Test
  void versionZeroHasNoValues() {
    SmartId id = save(new Product());
    List<Change> first =
        List.of(
            new Change("packing.carton", null, new Sku("c")),
            new Change("packing.size", null, "small"),
            new Change("sku", null, new Sku("a")),
            new Change("spare", null, new Sku("b")));
    tx(
        em -> {
          assertThat(smart(em).history().diff(id, 0, 1)).isEqualTo(first);
          assertThat(smart(em).history().diff(id, 1, 0))
              .map(change -> new Change(change.path(), change.after(), change.before()))
              .isEqualTo(first);
        });
  }

  @Test
  void aStoredNullIsWhatItsConverterMakesOfIt() {
    SmartId id = save(new Product());
    edit(Product.class, id, product -> product.spare = null);
    tx(
        em ->
            assertThat(smart(em).history().diff(id, 1, 2))
                .containsExactly(new Change("spare", new Sku("b"), new Sku("none"))));
  }

  @Test
  void fieldsThatWereAddedLater() {
    SmartId id = withFirstVersion("{\"packing\":{\"size\":\"large\"},\"spare\":\"b\"}");
    tx(
        em -> {
          History history = smart(em).history();
          assertThat(history.diff(id, 1, 2))
              .containsExactly(
                  new Change("packing.carton", null, new Sku("c")),
                  new Change("packing.size", "large", "small"),
                  new Change("sku", null, new Sku("z")));
          assertThat(history.at(Product.class, id, 1).orElseThrow().packing.carton).isNull();
          assertThat(history.revert(Product.class, id, 1))
              .extracting(
                  product -> product.sku,
                  product -> product.packing.carton,
                  product -> product.packing.size)
              .containsExactly(new Sku("z"), new Sku("c"), "large");
        });
  }

  @Test
  void columnsThatHeldNullsOnce() {
    SmartId id = withFirstVersion("{\"packing\":null,\"sku\":null,\"spare\":\"b\"}");
    tx(
        em -> {
          assertThat(smart(em).history().diff(id, 1, 2))
              .hasSize(3)
              .allMatch(change -> change.before() == null);
          assertThat(smart(em).history().at(Product.class, id, 1).orElseThrow().sku).isNull();
        });
  }

  /** Saves two versions, the first as an earlier model would have. */
  private SmartId withFirstVersion(String json) {
    SmartId id = save(new Product());
    edit(Product.class, id, product -> product.sku = new Sku("z"));
    unit.sql("update smartid_history set state = '" + json + "' where version_number = 1");
    return id;
  }
}
