package dev.smartid.hibernate.revert;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A revert may change an element that goes on referring to a trashed entity, as an edit may. */
class RevertKeptReferenceTest extends DatabaseTest {
  private static final SmartId BILL = SmartId.of("bill", 1);
  private static final SmartId PRODUCT = SmartId.of("product", 1);

  @Entity(name = "Product")
  @SmartEntity
  static class Product {
    @Id Long id = 1L;

    @Override
    public String toString() {
      return "product " + id;
    }
  }

  @Embeddable
  static class Line {
    @ManyToOne Product product;
    int quantity = 1;
  }

  @Entity(name = "Bill")
  @SmartEntity
  static class Bill {
    @Id Long id = 1L;
    @ElementCollection List<Line> lines = new ArrayList<>();
    @ElementCollection Map<Product, Integer> discounts = new HashMap<>();
  }

  @BeforeEach
  void billATrashedProduct() {
    Line line = new Line();
    line.product = new Product();
    Bill bill = new Bill();
    bill.lines.add(line);
    bill.discounts.put(line.product, 5);
    save(line.product, bill);
    remove(PRODUCT);
  }

  @Test
  void theOtherValuesOfTheElementAreReverted() {
    edit(
        Bill.class,
        BILL,
        bill -> {
          bill.lines.get(0).quantity = 2;
          bill.discounts.replaceAll((product, discount) -> 10);
        });
    tx(em -> smart(em).history().revert(Bill.class, BILL, 1));
    tx(em -> assertThat(smart(em).history().diff(BILL, 1, 3)).isEmpty());
  }

  @Test
  void anElementThatHasLeftCannotReturn() {
    edit(Bill.class, BILL, bill -> bill.lines.clear());
    assertThat(
            failure(TrashedException.class, em -> smart(em).history().revert(Bill.class, BILL, 1))
                .id())
        .isEqualTo(PRODUCT);
  }
}
