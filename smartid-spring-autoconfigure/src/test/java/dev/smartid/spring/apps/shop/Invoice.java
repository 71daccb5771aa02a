package dev.smartid.spring.apps.shop;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.List;

@Entity
@SmartEntity
public class Invoice {
  @Id @GeneratedSmartId public SmartId id;
  public String subject;

  @OneToMany(mappedBy = "invoice", cascade = CascadeType.ALL, orphanRemoval = true)
  public List<Item> items = new ArrayList<>();

  public static Invoice withOneItem() {
    Invoice invoice = new Invoice();
    Item item = new Item();
    item.invoice = invoice;
    invoice.items.add(item);
    return invoice;
  }
}
