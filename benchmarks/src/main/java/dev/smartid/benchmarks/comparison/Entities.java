package dev.smartid.benchmarks.comparison;

import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import org.hibernate.annotations.Changelog;
import org.hibernate.annotations.SoftDelete;
import org.hibernate.audit.ChangelogMapping;
import org.hibernate.envers.AuditOverride;

/** The model as each contender has it annotated. An entity's name is its table's. */
final class Entities {
  private Entities() {}

  @Entity(name = "plain")
  static class Plain extends Item.ByText {}

  @Entity(name = "bystander")
  static class Bystander extends Item.ByText {}

  @Entity(name = "floor_item")
  @SoftDelete
  static class Floor extends Item.ByText {}

  @Entity(name = "indexed_item")
  @SoftDelete
  static class IndexedFloor extends Item.ByText {}

  @Entity(name = "reading_item")
  @SoftDelete
  static class ReadingFloor extends Item.ByText {}

  @Entity(name = "envers")
  @org.hibernate.envers.Audited
  @AuditOverride(forClass = Item.class)
  @AuditOverride(forClass = Item.ByText.class)
  static class Envers extends Item.ByText {}

  @Entity(name = "audited")
  @org.hibernate.annotations.Audited
  static class Audited extends Item.ByText {}

  @Entity(name = "logged")
  @org.hibernate.annotations.Audited
  static class Logged extends Item.ByText {}

  @Entity(name = "changeset")
  @Changelog
  static class Changeset extends ChangelogMapping {}

  @Entity(name = "soft")
  @SoftDelete
  static class Soft extends Item.ByText {}

  @Entity(name = "javers")
  static class Javers extends Item.ByText {}

  @Entity(name = "item")
  @SmartEntity
  static class Smart extends Item.BySmartId {}
}
