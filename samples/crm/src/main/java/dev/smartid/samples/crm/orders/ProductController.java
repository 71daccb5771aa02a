package dev.smartid.samples.crm.orders;

import dev.smartid.SmartId;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.samples.crm.web.PageNumber;
import dev.smartid.samples.crm.web.Redirect;
import jakarta.validation.constraints.Digits;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import org.springframework.stereotype.Controller;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Products, and the order lines that lead to them. */
@Controller
class ProductController {
  private final Products products;
  private final SmartSession smart;

  ProductController(Products products, SmartSession smart) {
    this.products = products;
    this.smart = smart;
  }

  @GetMapping("/products")
  String list(Model model) {
    model.addAttribute("products", products.findAllByOrderByName());
    return "products/list";
  }

  @GetMapping("/{id:product@.+}")
  String show(
      @PathVariable SmartId id, @RequestParam(defaultValue = "1") PageNumber page, Model model) {
    model.addAttribute("product", smart.require(Product.class, id));
    model.addAttribute("lines", page.newest(paging -> smart.linksTo(id, OrderLine.class, paging)));
    return "products/show";
  }

  @PostMapping("/{id:product@.+}")
  @Transactional
  String reprice(
      @PathVariable SmartId id,
      @RequestParam @Positive @Digits(integer = 4, fraction = 2) BigDecimal price,
      RedirectAttributes flash) {
    smart.require(Product.class, id).reprice(price);
    return Redirect.to(id, flash, "The price is saved. Existing lines keep theirs.");
  }
}
