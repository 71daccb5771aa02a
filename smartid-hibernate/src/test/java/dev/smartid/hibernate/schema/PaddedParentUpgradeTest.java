package dev.smartid.hibernate.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.TagLink;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Release;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.ForeignKey;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/**
 * The changelog's SQL for children and links that release 0.1.0 stored under the unpadded id of a
 * parent, as it did in the transaction that persisted that parent. That release wrote the dumps.
 *
 * <p>The ports OSL, "Å B" and TRD each have a remark and the tag "big", and so has OSL's remark.
 * Routes lead from OSL to "Å B", to its remark and to LONG, and from LONG to OSL. The ship refers
 * to OSL's remark. Later transactions removed the remark of "Å B", and tagged TRD once more.
 */
@OnEveryDatabase
class PaddedParentUpgradeTest {
  private static final SmartId OSL = SmartId.of("port", "OSL ");
  private static final SmartId AB = SmartId.of("port", "Å B ");
  private static final SmartId TRD = SmartId.of("port", "TRD ");
  private static final SmartId LONG = SmartId.of("port", "LONG");

  @Parameter Database database;

  @Entity(name = "Port")
  @SmartEntity("port")
  static class Port {
    @Id
    @Column(columnDefinition = "char(4)")
    String code;
  }

  @Entity(name = "Remark")
  @SmartEntity("remark")
  static class Remark {
    @Id
    @ComposedId(parent = "port")
    SmartId id;

    String note = "first";
  }

  @Entity(name = "Route")
  @SmartEntity("route")
  static class Route {
    @Id
    @ComposedId(
        parent = "port",
        target = {"port", "remark"})
    SmartId id;
  }

  @Entity(name = "Ship")
  @SmartEntity("ship")
  static class Ship {
    @Id Long id = 1L;

    @ManyToOne
    @JoinColumn(foreignKey = @ForeignKey(name = "ship_remark"))
    Remark remark;
  }

  @Test
  void theUpgradeMakesChildrenAndLinksFoundAgain() throws Exception {
    assumeTrue(!database.isInnoDb(), "It pads no key");
    Path files = Path.of(getClass().getResource("/padded-ids").toURI());
    try (Scratch scratch = database.createScratch();
        Connection loader = new Release(files).load("ports", database, scratch);
        Statement statement = loader.createStatement();
        Unit unit =
            new Unit(
                scratch,
                DatabaseTest.entitiesIn(getClass()),
                Map.of("smartid.tags.enabled", true, "hibernate.hbm2ddl.auto", "none"))) {
      assertThat(unit.count("Remark where id = '" + OSL.child("remark") + "'")).isZero();

      statement.execute(Files.readString(files.resolve("upgrade.sql")));

      SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());
      maintenance.missingDdl().forEach(unit::sql);
      maintenance.upgrade();
      assertThat(maintenance.verify()).matches(VerifyReport::isClean);
      SmartId duplicate = SmartId.parse("tagLink@port@TRD@tag@big");
      unit.run(em -> em.remove(em.find(TagLink.class, duplicate)));
      unit.run(PaddedParentUpgradeTest::read);
      unit.run(PaddedParentUpgradeTest::write);
      assertThat(maintenance.verify()).matches(VerifyReport::isClean);
    }
  }

  private static void read(EntityManager em) {
    SmartSession smart = SmartSession.of(em);
    SmartId remark = OSL.child("remark");
    assertThat(smart.child(SmartId.of("port", "OSL"), Remark.class).orElseThrow().id)
        .isEqualTo(remark);
    assertThat(smart.linksFrom(OSL, Route.class))
        .extracting(route -> route.id.asLink().target())
        .containsExactlyInAnyOrder(AB, LONG, remark);
    assertThat(smart.findLink(LONG, OSL, Route.class)).isPresent();
    assertThat(smart.linksTo(remark, Route.class)).hasSize(1);
    for (SmartId tagged : new SmartId[] {OSL, AB, TRD, remark}) {
      assertThat(smart.tags().of(tagged)).hasSize(1);
    }
    assertThat(smart.tags().taggedWith("big")).containsExactlyInAnyOrder(OSL, AB, TRD, remark);
    assertThat(em.createQuery("from Port p where tagged_all(p, 'big')", Port.class).getResultList())
        .hasSize(3);
    Ship old = smart.history().at(Ship.class, SmartId.of("ship", 1), 1).orElseThrow();
    assertThat(old.remark.id).isEqualTo(remark);
    assertThat(smart.trash().list(Remark.class))
        .extracting(TrashEntry::root)
        .containsExactly(AB.child("remark"));
  }

  private static void write(EntityManager em) {
    SmartSession smart = SmartSession.of(em);
    smart.trash().restore(Remark.class, AB.child("remark")).note = "second";
    assertThat(smart.history().versions(AB.child("remark"))).hasSize(3);
    em.remove(smart.require(Port.class, AB));
    assertThat(smart.trash().contains(AB.child("remark"))).isTrue();
    smart.tags().remove(TRD, "big");
    assertThat(smart.tags().taggedWith("big")).containsExactlyInAnyOrder(OSL, OSL.child("remark"));
  }
}
