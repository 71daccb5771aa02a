package dev.smartid.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.ReferencedException;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.spring.shop.Invoice;
import dev.smartid.spring.shop.Invoices;
import dev.smartid.spring.shop.Shop;
import dev.smartid.testing.Scratch;
import org.junit.jupiter.api.Test;

/** The options of maintenance, on the bean. */
class MaintenanceBeanTest extends AppTest {
  @Override
  App start(Scratch empty) {
    return new App(empty, Shop.class, App.NO_WEB);
  }

  @Test
  void withCascadeErasesWhatADeleteTook() {
    Invoices invoices = app.bean(Invoices.class);
    Invoice invoice = invoices.save(Invoice.withOneItem());
    invoices.deleteById(invoice.id);
    SmartMaintenance maintenance = app.bean(SmartMaintenance.class);
    assertThatThrownBy(() -> maintenance.erase(invoice.id))
        .isInstanceOf(ReferencedException.class)
        .hasMessageContaining("withCascade()");
    assertThat(maintenance.withCascade().erase(invoice.id).erased())
        .containsExactly(invoice.id, invoice.items.get(0).id);
  }
}
