package dev.smartid.hibernate.relations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.AlreadyExistsException;
import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Links that their source also maps as a collection. */
class MappedLinkTest extends DatabaseTest {
  @Entity(name = "Cart")
  @SmartEntity
  static class Cart {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    @OneToMany(mappedBy = "cart", cascade = CascadeType.ALL, orphanRemoval = true)
    List<Line> lines = new ArrayList<>();
  }

  @Entity(name = "Product")
  @SmartEntity
  static class Product {
    @Id @GeneratedSmartId SmartId id;
  }

  @Entity(name = "Line")
  @SmartEntity
  static class Line {
    @Id
    @ComposedId(parent = "cart", target = "product")
    SmartId id;

    @ManyToOne(optional = false)
    Cart cart;

    @ManyToOne(optional = false)
    Product product;

    int quantity;
  }

  private static Cart add(Cart cart, Product product, int quantity) {
    Line line = new Line();
    line.cart = cart;
    line.product = product;
    line.quantity = quantity;
    cart.lines.add(line);
    return cart;
  }

  private Product product() {
    Product product = new Product();
    save(product);
    return product;
  }

  private List<?> quantities() {
    return query("select quantity from Line order by quantity");
  }

  @Test
  void persistAndMergeCascadeToNewLinks() {
    Cart cart = add(new Cart(), product(), 1);
    save(cart);
    add(cart, product(), 2);
    tx(em -> em.merge(cart));
    Cart other = add(new Cart(), product(), 3);
    tx(em -> em.merge(other));
    assertThat(quantities()).isEqualTo(List.of(1, 2, 3));
  }

  @Test
  void anOrphanIsTrashedAndItsPairCanBeLinkedAgain() {
    Product tea = product();
    SmartId cart = save(add(new Cart(), tea, 1));
    for (int quantity : List.of(2, 3)) {
      tx(
          em -> {
            Cart managed = find(em, Cart.class, cart);
            managed.lines.clear();
            if (quantity == 2) {
              em.flush();
              assertThat(smart(em).trash().list(Line.class)).hasSize(1);
            } else {
              assertThat(smart(em).linksFrom(managed, Line.class)).isEmpty();
            }
            Line line = new Line();
            line.quantity = quantity;
            Line linked = smart(em).link(managed, tea.id, line);
            assertThat(managed.lines).containsExactly(linked);
          });
      assertThat(quantities()).isEqualTo(List.of(quantity));
    }
  }

  @Test
  void aLinkHasAPastLikeAnyEntity() {
    Product tea = product();
    SmartId cart = save(add(new Cart(), tea, 1));
    SmartId id = cart.link("line", tea.id);
    Instant then = clock.instant();
    clock.advance(Duration.ofHours(1));
    edit(Line.class, id, line -> line.quantity = 2);
    remove(tea.id);
    remove(cart);
    tx(
        em -> {
          assertThat(smart(em).trash().list(Cart.class))
              .singleElement()
              .asString()
              .contains(id.toString());
          assertThat(smart(em).history().asOf(Cart.class, cart, then).orElseThrow().lines)
              .extracting(line -> line.quantity)
              .containsExactly(1);
          smart(em).trash().restore(cart);
          smart(em).history().revert(Line.class, id, 1);
        });
    assertThat(quantities()).isEqualTo(List.of(1));
  }

  @Test
  void ofRacersForATrashedLinkTheLosersAreToldThatItExists() {
    Product tea = product();
    SmartId cart = save(add(new Cart(), tea, 1));
    edit(Cart.class, cart, managed -> managed.lines.clear());
    assertThat(
            race(
                4,
                (race, thread) ->
                    tx(
                        em -> {
                          smart(em).resolve(List.of(cart.link("line", tea.id)));
                          race.meet();
                          smart(em).link(cart, tea.id, new Line());
                        })))
        .hasSize(3)
        .allMatch(AlreadyExistsException.class::isInstance);
  }
}
