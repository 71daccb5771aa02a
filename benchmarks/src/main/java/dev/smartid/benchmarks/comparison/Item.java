package dev.smartid.benchmarks.comparison;

import dev.smartid.SmartId;
import jakarta.persistence.Column;
import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** The model: eight fields, under an id of 37 characters that the application assigns. */
@MappedSuperclass
public abstract class Item {
  String name = "";
  String email = "";
  String note = "";
  int edits;
  long views;

  @Column(precision = 12, scale = 2)
  BigDecimal price = BigDecimal.ZERO;

  boolean active;
  Instant seenAt = Instant.EPOCH;

  /** An item under a text. */
  @MappedSuperclass
  public abstract static class ByText extends Item {
    @Id
    @Column(length = SmartId.MAX_LENGTH)
    String id = "";

    @Override
    void identify(Object key) {
      id = (String) key;
    }
  }

  /** An item under a {@link SmartId}. */
  @MappedSuperclass
  public abstract static class BySmartId extends Item {
    @Id @Nullable SmartId id;

    @Override
    void identify(Object key) {
      id = (SmartId) key;
    }
  }

  /** Ids ascend with their numbers, as those of version 7 UUIDs do. */
  static String idOf(long number) {
    return "item@0000000000000000" + java.util.HexFormat.of().toHexDigits(number);
  }

  abstract void identify(Object key);

  void fill(long number) {
    name = "Item " + number;
    email = "owner" + number + "@example.org";
    note = "A note of about forty characters in all.";
    views = number;
    price = BigDecimal.valueOf(1000 + number % 9000, 2);
    active = true;
    seenAt = Instant.now().truncatedTo(ChronoUnit.MICROS);
  }

  void edit() {
    edits++;
    price = price.add(BigDecimal.ONE);
    seenAt = Instant.now().truncatedTo(ChronoUnit.MICROS);
  }
}
