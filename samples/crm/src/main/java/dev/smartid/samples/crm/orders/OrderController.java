package dev.smartid.samples.crm.orders;

import dev.smartid.SmartId;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.samples.crm.contacts.Contact;
import dev.smartid.samples.crm.web.PageNumber;
import dev.smartid.samples.crm.web.Redirect;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import java.math.BigDecimal;
import java.time.Clock;
import java.util.UUID;
import org.springframework.data.domain.Sort;
import org.springframework.stereotype.Controller;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Orders and their lines. */
@Controller
class OrderController {
  private final Orders orders;
  private final Products products;
  private final SmartSession smart;
  private final EntityManager entityManager;
  private final Clock clock;

  OrderController(
      Orders orders,
      Products products,
      SmartSession smart,
      EntityManager entityManager,
      Clock clock) {
    this.orders = orders;
    this.products = products;
    this.smart = smart;
    this.entityManager = entityManager;
    this.clock = clock;
  }

  @GetMapping("/orders")
  String list(@RequestParam(defaultValue = "1") PageNumber page, Model model) {
    model.addAttribute("orders", page.sorted(Sort.by("id").descending(), orders::findAll));
    return "orders/list";
  }

  @PostMapping("/orders")
  @Transactional
  String place(@RequestParam SmartId customer, @RequestParam UUID requestId) {
    Order order = new Order(smart.require(Contact.class, customer), requestId, clock.instant());
    return Redirect.to(smart.persistOnce(order).entity().id());
  }

  @GetMapping("/{id:order@.+}")
  String show(@PathVariable SmartId id, Model model) {
    model.addAttribute("order", smart.require(Order.class, id));
    model.addAttribute("products", products.findAllByOrderByName());
    return "orders/show";
  }

  /** Adds a line, or changes the quantity of the one that the order has. */
  @PostMapping("/{id:order@.+}/lines")
  @Transactional
  String setLine(
      @PathVariable SmartId id,
      @RequestParam SmartId product,
      @RequestParam @Min(1) @Max(999) int quantity,
      RedirectAttributes flash) {
    // The second request of a double click waits here, and then finds the line.
    entityManager.lock(smart.require(Order.class, id), LockModeType.PESSIMISTIC_WRITE);
    BigDecimal price = smart.require(Product.class, product).price();
    smart
        .findLink(id, product, OrderLine.class)
        .ifPresentOrElse(
            line -> line.changeQuantity(quantity),
            () -> smart.link(id, product, new OrderLine(quantity, price)));
    return Redirect.to(id, flash, "The line is saved.");
  }
}
