package dev.smartid.benchmarks.comparison;

import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import org.hibernate.annotations.Changelog;
import org.hibernate.annotations.SoftDelete;
import org.hibernate.audit.ChangelogMapping;
import org.hibernate.envers.AuditOverride;

/** The models as each contender has them annotated. An entity's name is its table's. */
final class Entities {
  private Entities() {}

  @Entity(name = "plain")
  static class Plain extends Item.ByText {}

  @Entity(name = "bystander")
  static class Bystander extends Item.ByText {}

  @Entity(name = "floor_item")
  @SoftDelete
  static class Floor extends Item.ByText {}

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

  @Entity(name = "seen")
  @SmartEntity
  static class Captured extends Item.BySmartId {}

  @Entity(name = "plainOrder")
  static class PlainOrder extends Order<PlainCustomer, PlainLine> {}

  @Entity(name = "plainLine")
  static class PlainLine extends Order.Line<PlainOrder> {}

  @Entity(name = "plainCustomer")
  static class PlainCustomer extends Order.Customer {}

  @Entity(name = "enversOrder")
  @org.hibernate.envers.Audited
  @AuditOverride(forClass = Order.class)
  static class EnversOrder extends Order<EnversCustomer, EnversLine> {}

  @Entity(name = "enversLine")
  @org.hibernate.envers.Audited
  @AuditOverride(forClass = Order.Line.class)
  static class EnversLine extends Order.Line<EnversOrder> {}

  @Entity(name = "enversCustomer")
  @org.hibernate.envers.Audited
  @AuditOverride(forClass = Order.Customer.class)
  static class EnversCustomer extends Order.Customer {}

  @Entity(name = "auditedOrder")
  @org.hibernate.annotations.Audited
  static class AuditedOrder extends Order<AuditedCustomer, AuditedLine> {}

  @Entity(name = "auditedLine")
  @org.hibernate.annotations.Audited
  static class AuditedLine extends Order.Line<AuditedOrder> {}

  @Entity(name = "auditedCustomer")
  @org.hibernate.annotations.Audited
  static class AuditedCustomer extends Order.Customer {}

  @Entity(name = "loggedOrder")
  @org.hibernate.annotations.Audited
  static class LoggedOrder extends Order<LoggedCustomer, LoggedLine> {}

  @Entity(name = "loggedLine")
  @org.hibernate.annotations.Audited
  static class LoggedLine extends Order.Line<LoggedOrder> {}

  @Entity(name = "loggedCustomer")
  @org.hibernate.annotations.Audited
  static class LoggedCustomer extends Order.Customer {}

  @Entity(name = "smartOrder")
  @SmartEntity
  static class SmartOrder extends Order<SmartCustomer, SmartLine> {}

  @Entity(name = "smartLine")
  @SmartEntity
  static class SmartLine extends Order.Line<SmartOrder> {}

  @Entity(name = "smartCustomer")
  @SmartEntity
  static class SmartCustomer extends Order.Customer {}
}
