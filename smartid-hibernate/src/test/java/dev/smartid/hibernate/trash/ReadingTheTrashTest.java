package dev.smartid.hibernate.trash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Access;
import jakarta.persistence.AccessType;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.Lob;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.PostLoad;
import jakarta.persistence.Transient;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Reading a trashed entity never fails a commit, however dirty it looks to Hibernate. */
class ReadingTheTrashTest extends DatabaseTest {
  private static final SmartId ID = SmartId.parse("device@1");

  /** Has no {@code equals}. */
  public static class Settings implements Serializable {
    public String theme = "dark";
    public Set<Port> ports = new HashSet<>();

    @Override
    public String toString() {
      return theme + ports.stream().map(port -> port.number).sorted().toList();
    }
  }

  public static class Port implements Serializable {
    public int number;
  }

  /** Has no {@code equals} either. */
  static class Code {
    String text;

    Code(String text) {
      this.text = text;
    }

    @Override
    public String toString() {
      return text;
    }
  }

  static class Codes implements AttributeConverter<Code, String> {
    @Override
    public String convertToDatabaseColumn(Code code) {
      return code == null ? null : code.text;
    }

    @Override
    public Code convertToEntityAttribute(String text) {
      return text == null ? null : new Code(text);
    }
  }

  /** Like encryption, it never stores a value the same way twice. */
  static class Salted implements AttributeConverter<Code, String> {
    @Override
    public String convertToDatabaseColumn(Code code) {
      return code == null ? null : UUID.randomUUID() + " " + code.text;
    }

    @Override
    public Code convertToEntityAttribute(String text) {
      return text == null ? null : new Code(text.substring(text.indexOf(' ') + 1));
    }
  }

  @Embeddable
  static class Slot {
    @Convert(converter = Codes.class)
    Code code = new Code("slot");

    int width = 1;
  }

  @SmartEntity
  @Entity(name = "Device")
  static class Device {
    @Id Long id = 1L;

    @JdbcTypeCode(SqlTypes.JSON)
    Settings settings = new Settings();

    @Convert(converter = Salted.class)
    Code serial = new Code("s");

    byte[] firmware = {1, 2};
    @Lob String manual = "Read me";
    @Embedded Slot slot = new Slot();
    @ElementCollection Set<Slot> slots = new HashSet<>(Set.of(new Slot()));

    @ElementCollection(fetch = FetchType.EAGER)
    @Convert(converter = Codes.class)
    List<Code> codes = new ArrayList<>(List.of(new Code("a"), new Code("b")));

    @ElementCollection Set<String> modes = new HashSet<>();
    @NotVersioned int loads;
    @Transient String name = " Padded ";
    @Transient List<String> aliases = new ArrayList<>(List.of("x"));

    @Access(AccessType.PROPERTY)
    String getName() {
      return name.strip().toLowerCase(Locale.ROOT);
    }

    void setName(String name) {
      this.name = name;
    }

    @Access(AccessType.PROPERTY)
    @ElementCollection
    List<String> getAliases() {
      return new ArrayList<>(aliases);
    }

    void setAliases(List<String> aliases) {
      this.aliases = aliases;
    }

    @PostLoad
    void loaded() {
      loads++;
      modes.add("standby");
    }
  }

  @SmartEntity
  @Entity(name = "Reading")
  static class Reading {
    @Id Long id = 1L;
    int level;
    @ManyToOne Device device;
  }

  @BeforeEach
  void trashADevice() {
    Device device = new Device();
    device.modes.add("standby");
    for (int i = 0; i < 8; i++) {
      Port port = new Port();
      port.number = i;
      device.settings.ports.add(port);
    }
    Reading reading = new Reading();
    reading.device = device;
    save(device, reading);
    unit.sql("update Device set name = ' Padded '");
    unit.sql("delete from Device_modes");
    tx(em -> em.createQuery("delete from Device").executeUpdate());
  }

  /** The history's check would compare what the callback and the getters make of the row. */
  @AfterEach
  void nothingWasWritten() {
    try {
      assertThat(unit.sql("select concat(name, loads) from Device")).containsExactly(" Padded 0");
      assertThat(unit.count("Device_modes")).isZero();
      assertThat(unit.count("Device_aliases")).isOne();
    } finally {
      unit.wipe(database);
    }
  }

  @Test
  void everyWayToReadItCommits() {
    tx(em -> assertThat(em.find(Device.class, 1L)).isNull());
    tx(em -> em.find(Reading.class, 1L).level = 5);
    tx(em -> assertThat(smart(em).trash().list(Device.class)).hasSize(1));
    tx(em -> assertThat(smart(em).resolve(List.of(ID))).hasSize(1));
    tx(
        em -> {
          Device device = em.find(Reading.class, 1L).device;
          assertThat(device.slots).hasSize(1);
          em.flush();
          assertThat(device.getAliases()).containsExactly("x");
          em.flush();
        });
    tx(em -> assertThat(loadNatively(em).slots).hasSize(1));
    assertThat(query("select level from Reading")).isEqualTo(List.of(5));
  }

  @Test
  void aChangeThatTheApplicationMakesIsRefused() {
    Map<String, Consumer<Device>> changes =
        Map.of(
            "settings", device -> device.settings.ports.iterator().next().number = 99,
            "serial", device -> device.serial.text = "t",
            "firmware", device -> device.firmware[0] = 9,
            "slot", device -> device.slot.code.text = "t",
            "slots", device -> device.slots.iterator().next().width = 2,
            "codes", device -> device.codes.remove(0),
            "modes", device -> device.modes.add("off"),
            "loads", device -> device.loads = 7,
            "name", device -> device.setName("other"),
            "aliases", device -> device.setAliases(List.of("y")));
    changes.forEach(
        (field, change) -> {
          assertThat(
                  failure(
                      TrashedException.class,
                      em -> change.accept(em.find(Reading.class, 1L).device)))
              .hasMessageContainingAll("device@1", "its " + field + " cannot");
          assertThat(failure(TrashedException.class, em -> change.accept(loadNatively(em))).id())
              .isEqualTo(ID);
        });
  }

  private static Device loadNatively(EntityManager em) {
    return (Device)
        em.createNativeQuery(
                "select id, settings, serial, firmware, manual, code, width, loads, name from Device",
                Device.class)
            .getSingleResult();
  }
}
