package dev.smartid.samples.crm.overview;

import dev.smartid.SmartId;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.samples.crm.contacts.Contact;
import dev.smartid.samples.crm.messages.Messages;
import dev.smartid.samples.crm.orders.Orders;
import java.util.UUID;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;

/** The pages that draw on several features. */
@Controller
class OverviewController {
  private final SmartSession smart;
  private final Orders orders;
  private final Messages messages;

  OverviewController(SmartSession smart, Orders orders, Messages messages) {
    this.smart = smart;
    this.orders = orders;
    this.messages = messages;
  }

  @GetMapping("/")
  String home() {
    return "home";
  }

  @GetMapping("/{id:contact@.+}")
  String contact(@PathVariable SmartId id, Model model) {
    Contact contact = smart.require(Contact.class, id);
    model.addAttribute("contact", contact);
    model.addAttribute("links", smart.tags().of(id));
    model.addAttribute("tags", smart.tags().all());
    model.addAttribute("orders", orders.findByCustomerOrderByIdDesc(contact));
    model.addAttribute("messages", messages.findByAboutOrderBySentAtDesc(id));
    model.addAttribute("requestId", UUID.randomUUID());
    return "contacts/show";
  }
}
