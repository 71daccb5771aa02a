package dev.smartid.compatibility;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.compatibility.Values.Reversed;
import dev.smartid.compatibility.Values.Size;
import jakarta.persistence.Convert;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.ManyToOne;
import java.io.Serializable;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/** Entities with every kind of key that is not a {@code SmartId}. */
final class Keys {
  private Keys() {}

  /** One entity for each key but {@link ByReference}'s, which needs a persisted target. */
  static List<Labelled> oneOfEach() {
    return List.of(
        new BySequence(),
        new ByIdentity(),
        new ByShort(),
        new ByByte(),
        new ByBigInteger(),
        new ByUuid(),
        new ByString(),
        new ByCharacter(),
        new ByBoolean(),
        new ByEnum(),
        new ByDate(),
        new ByDateTime(),
        new ByInstant(),
        new Seat(),
        new ByParts());
  }

  @Entity(name = "BySequence")
  @SmartEntity
  static class BySequence extends Labelled {
    @Id @GeneratedValue Long id;
  }

  @Entity(name = "ByIdentity")
  @SmartEntity
  static class ByIdentity extends Labelled {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Integer id;
  }

  @Entity(name = "ByShort")
  @SmartEntity
  static class ByShort extends Labelled {
    @Id Short id = -300;
  }

  @Entity(name = "ByByte")
  @SmartEntity
  static class ByByte extends Labelled {
    @Id Byte id = 8;
  }

  @Entity(name = "ByBigInteger")
  @SmartEntity
  static class ByBigInteger extends Labelled {
    @Id BigInteger id = BigInteger.TEN.pow(25);
  }

  @Entity(name = "ByUuid")
  @SmartEntity
  static class ByUuid extends Labelled {
    @Id UUID id = UUID.fromString("019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f");
  }

  @Entity(name = "ByString")
  @SmartEntity
  static class ByString extends Labelled {
    @Id String id = "Zoë@example.com/~ 1";
  }

  @Entity(name = "ByCharacter")
  @SmartEntity
  static class ByCharacter extends Labelled {
    @Id Character id = 'é';
  }

  @Entity(name = "ByBoolean")
  @SmartEntity
  static class ByBoolean extends Labelled {
    @Id Boolean id = true;
  }

  @Entity(name = "ByEnum")
  @SmartEntity
  static class ByEnum extends Labelled {
    @Id Size id = Size.LARGE;
  }

  @Entity(name = "ByDate")
  @SmartEntity
  static class ByDate extends Labelled {
    @Id LocalDate id = LocalDate.of(1969, 12, 31);
  }

  @Entity(name = "ByDateTime")
  @SmartEntity
  static class ByDateTime extends Labelled {
    @Id LocalDateTime id = LocalDateTime.of(2026, 1, 1, 0, 0);
  }

  @Entity(name = "ByInstant")
  @SmartEntity
  static class ByInstant extends Labelled {
    @Id Instant id = Instant.parse("2026-03-29T01:30:00.123456Z");
  }

  /** Its parts are not declared in the order of their columns. */
  @Embeddable
  record SeatKey(int place, String hall) {}

  @Entity(name = "Seat")
  @SmartEntity
  static class Seat extends Labelled {
    @EmbeddedId SeatKey id = new SeatKey(7, "a.b_c");
  }

  @Embeddable
  record Parts(SmartId subject, @Convert(converter = Reversed.class) String converted) {}

  @Entity(name = "ByParts")
  @SmartEntity
  static class ByParts extends Labelled {
    @EmbeddedId Parts id = new Parts(SmartId.of("customer", "main"), "stressed");
  }

  static class ReferenceKey implements Serializable {
    Long parent;
    int line;

    @Override
    public boolean equals(Object other) {
      return other instanceof ReferenceKey key
          && Objects.equals(parent, key.parent)
          && line == key.line;
    }

    @Override
    public int hashCode() {
      return Objects.hash(parent, line);
    }
  }

  @Entity(name = "ByReference")
  @SmartEntity
  @IdClass(ReferenceKey.class)
  static class ByReference extends Labelled {
    @Id @ManyToOne BySequence parent;
    @Id int line = 2;
  }
}
