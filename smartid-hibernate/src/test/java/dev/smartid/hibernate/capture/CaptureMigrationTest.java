package dev.smartid.hibernate.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.Database;
import dev.smartid.testing.Unit;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;

/** Columns change while outside writes are queued. Each test first goes back one release. */
class CaptureMigrationTest extends OutsideWriterTest {
  private static final String TO_TITLE = "alter table Pen rename column name to title";

  private Unit earlier;

  static final class Earlier {
    @Entity(name = "Pen")
    @SmartEntity("pen")
    static class Pen {
      @Id Long id = 1L;
      String name = "pen";
      int price = 3;
    }

    @Entity(name = "Pad")
    @SmartEntity("pad")
    static class Pad {
      @Id Long id = 1L;

      @Column(name = "nm")
      String name = "pad";
    }

    @Entity(name = "Ink")
    @SmartEntity("ink")
    static class Ink {
      @Id Long id = 1L;
      int price = 3;
      String maker = "Acme";
    }

    @Embeddable
    record Tool(String kind) {}

    @Entity(name = "Box")
    @SmartEntity("box")
    static class Box {
      @Id Long id = 1L;

      @ElementCollection
      @CollectionTable(name = "tools", joinColumns = @JoinColumn(name = "box_id"))
      List<Tool> tools = new ArrayList<>(List.of(new Tool("awl"), new Tool("saw")));
    }
  }

  @Entity(name = "Pen")
  @SmartEntity("pen")
  static class Pen {
    @Id Long id;

    @Column(name = "title")
    String name;

    int price;
  }

  @Entity(name = "Pad")
  @SmartEntity("pad")
  static class Pad {
    @Id Long id;
    String name;
  }

  /** It has gained one field and lost another, which is no rename. */
  @Entity(name = "Ink")
  @SmartEntity("ink")
  static class Ink {
    @Id Long id;
    int price;

    @Enumerated(EnumType.STRING)
    Colour colour;
  }

  enum Colour {
    RED,
    BLUE
  }

  @Embeddable
  record PaintedTool(String kind, String colour) {}

  @Entity(name = "Box")
  @SmartEntity("box")
  static class Box {
    @Id Long id;

    @ElementCollection
    @CollectionTable(name = "tools", joinColumns = @JoinColumn(name = "box_id"))
    List<PaintedTool> tools = new ArrayList<>();
  }

  @Entity(name = "Sale")
  @SmartEntity("sale")
  static class Sale {
    @Id Long id;
    String note;
    String code;
    BigDecimal total;
    LocalDateTime made;
  }

  @BeforeParameterizedClassInvocation
  void startTheEarlierRelease() {
    earlier =
        new Unit(
            scratch,
            entitiesIn(Earlier.class),
            Map.of(
                "hibernate.hbm2ddl.auto",
                "none",
                "smartid.capture.enabled",
                true,
                "smartid.feed.enabled",
                true,
                "smartid.clock",
                clock));
    unit.sql("alter table Ink add column maker varchar(255)");
  }

  @AfterParameterizedClassInvocation
  void stopTheEarlierRelease() {
    earlier.close();
  }

  @Test
  void writesBeforeARenameKeepTheirValuesWithoutAVersion() {
    goBack(new Earlier.Pen(), "alter table Pen rename column title to name");
    unit.sql("delete from smartid_history");
    outside("update Pen set price = 0", "update Pen set name = 'quill'", "delete from Pen");
    migrate(TO_TITLE);

    assertThat(log("pen"))
        .containsExactly(
            "FOUND {name:pen,price:3}",
            "EDITED {name:pen,price:0}",
            "EDITED {name:quill,price:0}",
            "DELETED {name:quill,price:0}");
  }

  @Test
  void writesAfterARenameKeepTheLastKnownValue() {
    goBack(new Earlier.Pen(), "alter table Pen rename column title to name");
    outside("update Pen set name = 'quill'");
    migrate(TO_TITLE, "update Pen set price = 4", "delete from Pen");

    assertThat(log("pen"))
        .containsExactly(
            "CREATED {name:pen,price:3}",
            "EDITED {name:quill,price:3}",
            "EDITED {name:quill,price:4}",
            "DELETED {name:quill,price:4}");
    undo(versions(SmartId.parse("pen@1")).get(3).change());
    assertThat(query("select name from Pen")).isEqualTo(List.of("quill"));
  }

  @Test
  void theLastVersionTellsARenameFromANewColumn() {
    goBack(new Earlier.Pad(), "alter table Pad rename column name to nm");
    outside("update Pad set nm = 'block'");
    migrate("alter table Pad rename column nm to name");

    assertThat(log("pad")).containsExactly("CREATED {name:pad}", "EDITED {name:block}");
  }

  @Test
  void aBackfillIsNotCreditedToAnEarlierWrite() {
    queueAnUpdateAndAddAColumn();

    assertThat(log("ink")).endsWith("EDITED {price:0}", "FOUND {colour:RED,price:0}").hasSize(3);
    undo(versions(SmartId.parse("ink@1")).get(1).change());
    assertThat(query("select colour from Ink where price = 3")).isEqualTo(List.of(Colour.RED));
  }

  @Test
  void aWriteThatEmptiesABackfilledColumnIsUndone() {
    queueAnUpdateAndAddAColumn();
    outside("update Ink set colour = null");

    assertThat(log("ink"))
        .endsWith("EDITED {price:0}", "FOUND {colour:RED,price:0}", "EDITED {colour:null,price:0}");
    undo(versions(SmartId.parse("ink@1")).get(3).change());
    assertThat(query("select colour from Ink")).isEqualTo(List.of(Colour.RED));
  }

  @Test
  void theApplicationsNextWriteIsNoPartOfTheBackfill() {
    queueAnUpdateAndAddAColumn();
    tx(em -> em.find(Ink.class, 1L).colour = Colour.BLUE);

    assertThat(log("ink"))
        .endsWith("EDITED {price:0}", "FOUND {colour:RED,price:0}", "EDITED {colour:BLUE,price:0}");
  }

  @Test
  void aBackfillOfElementsIsNotCreditedToEarlierWrites() {
    goBack(new Earlier.Box(), "alter table tools drop column colour");
    outside(
        "delete from tools where kind = 'saw'",
        "insert into tools (box_id, kind) values (1, 'axe')");
    migrate("alter table tools add column colour varchar(255) default 'red'");

    assertThat(log("box"))
        .containsExactly(
            "CREATED {tools:[{kind:awl},{kind:saw}]}",
            "EDITED {tools:[{kind:awl}]}",
            "EDITED {tools:[{colour:null,kind:axe},{kind:awl}]}",
            "FOUND {tools:[{colour:red,kind:awl},{colour:red,kind:axe}]}");
  }

  @Test
  void queuedValuesAreNeitherCutNorRoundedToNarrowerColumns() {
    outside(
        "insert into Sale (id, note, code, total, made) values (1, 'fountain pen', 'ABCDE', 1234.56, '2026-01-02 03:04:05.678')",
        "update Sale set note = 'pen', code = 'A', total = null, made = null");
    boolean standard = database == Database.H2 || database == Database.POSTGRESQL;
    String retype =
        standard
            ? "alter table Sale alter column %s set data type %s"
            : "alter table Sale modify %s %s";
    outside(
        retype.formatted("note", "varchar(5)"),
        retype.formatted("code", "char(1)"),
        retype.formatted("total", "numeric(2, 0)"),
        retype.formatted("made", standard ? "timestamp(0)" : "datetime(0)"));

    assertThat(log("sale").get(0))
        .isEqualTo(
            "CREATED {code:ABCDE,made:2026-01-02T03:04:05.678,note:fountain pen,total:1234.56}");
  }

  private void queueAnUpdateAndAddAColumn() {
    goBack(new Earlier.Ink(), "alter table Ink drop column colour");
    outside("update Ink set price = 0");
    migrate("alter table Ink add column colour varchar(255)", "update Ink set colour = 'RED'");
  }

  /** Gives a table the earlier release's columns and triggers, and has that save an entity. */
  private void goBack(Object entity, String ddl) {
    outside(ddl);
    String prefix = "smartid_" + entity.getClass().getAnnotation(SmartEntity.class).value() + "_";
    SmartMaintenance.of(earlier.factory()).missingDdl().stream()
        .filter(statement -> statement.contains(prefix))
        .forEach(this::outside);
    earlier.run(em -> em.persist(entity));
  }

  private void migrate(String... statements) {
    outside(statements);
    maintenance().missingDdl().forEach(this::outside);
  }

  private List<String> log(String type) {
    return versions(SmartId.parse(type + "@1")).stream()
        .map(version -> version.action() + " " + version.json().replace("\"", ""))
        .toList();
  }
}
