package dev.smartid.samples.crm.messages;

import dev.smartid.SmartId;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.samples.crm.web.PageNumber;
import dev.smartid.samples.crm.web.Redirect;
import dev.smartid.samples.crm.web.Refs;
import jakarta.validation.constraints.Size;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Sort;
import org.springframework.stereotype.Controller;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Messages and their e-mail sides. No e-mail is ever sent. */
@Controller
class MessageController {
  private final Messages messages;
  private final SmartSession smart;
  private final Refs refs;
  private final Clock clock;

  MessageController(Messages messages, SmartSession smart, Refs refs, Clock clock) {
    this.messages = messages;
    this.smart = smart;
    this.refs = refs;
    this.clock = clock;
  }

  @GetMapping("/messages")
  String list(@RequestParam(defaultValue = "1") PageNumber page, Model model) {
    var found = page.sorted(Sort.by("sentAt", "id").descending(), messages::findAll);
    List<SmartId> sides = found.map(message -> message.id().child("email")).items();
    refs.load(found.items().stream().flatMap(message -> Stream.ofNullable(message.about())));
    model.addAttribute("messages", found).addAttribute("sides", smart.resolve(sides));
    return "messages/list";
  }

  /** The form gets the message's id at once, so posting it twice makes one message. */
  @GetMapping("/messages/new")
  String compose(@RequestParam @Nullable SmartId about, Model model) {
    model.addAttribute("id", SmartId.random("message")).addAttribute("about", about);
    return "messages/new";
  }

  @PostMapping("/{id:message@.+}")
  @Transactional
  String save(
      @PathVariable SmartId id,
      @RequestParam @Size(max = 200) String subject,
      @RequestParam @Size(max = 4000) String body,
      @RequestParam @Nullable SmartId about,
      RedirectAttributes flash) {
    smart.upsert(
        Message.class, id, message -> message.write(subject, body, about, clock.instant()));
    return Redirect.to(id, flash, "The message is saved.");
  }

  @GetMapping("/{id:message@.+}")
  String show(@PathVariable SmartId id, Model model) {
    model.addAttribute("message", smart.require(Message.class, id));
    model.addAttribute("email", smart.child(id, Email.class).orElse(null));
    return "messages/show";
  }

  @PostMapping("/{id:message@.+}/email")
  @Transactional
  String address(
      @PathVariable SmartId id,
      @RequestParam @Size(max = 200) @jakarta.validation.constraints.Email String recipient,
      RedirectAttributes flash) {
    smart
        .child(id, Email.class)
        .ifPresentOrElse(
            email -> email.sendTo(recipient), () -> smart.attach(id, new Email(recipient)));
    return Redirect.to(id, flash, "The e-mail side is saved.");
  }
}
