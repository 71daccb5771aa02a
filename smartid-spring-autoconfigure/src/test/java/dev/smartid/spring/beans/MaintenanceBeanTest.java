package dev.smartid.spring.beans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.ReferencedException;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.spring.apps.shop.Invoice;
import dev.smartid.spring.apps.shop.Invoices;
import dev.smartid.spring.apps.shop.Shop;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.AppTest;
import dev.smartid.testing.Scratch;
import org.junit.jupiter.api.Test;

/** The options of maintenance, on the bean. */
class MaintenanceBeanTest extends AppTest {
  @Override
  protected App start(Scratch empty) {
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
