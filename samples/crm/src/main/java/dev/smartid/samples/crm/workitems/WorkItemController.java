package dev.smartid.samples.crm.workitems;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.samples.crm.contacts.Contact;
import dev.smartid.samples.crm.contacts.ContactDetails;
import dev.smartid.samples.crm.web.Redirect;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Size;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.validation.BindingResult;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** The pages of the edits in progress. Their ids route and compose as the entities' do. */
@Controller
class WorkItemController {
  private final WorkItems items;
  private final ContactSaver saver;
  private final SmartSession smart;

  WorkItemController(WorkItems items, ContactSaver saver, SmartSession smart) {
    this.items = items;
    this.saver = saver;
    this.smart = smart;
  }

  @GetMapping("/drafts")
  String list(Model model) {
    model.addAttribute("items", items.unfinished());
    return "workitems/list";
  }

  @PostMapping("/contacts")
  String create() {
    return Redirect.to(items.open(SmartId.random("contact"), ContactDetails.NONE).id());
  }

  @PostMapping("/{id:contact@.+}/edit")
  String edit(@PathVariable SmartId id) {
    return Redirect.to(items.open(id, smart.require(Contact.class, id).details()).id());
  }

  @GetMapping("/{id:workitem@.+}")
  ModelAndView show(@PathVariable SmartId id) {
    WorkItem item = items.require(id);
    return item.isOpen()
        ? form(item, HttpStatus.OK).addObject("draft", item.draft())
        : new ModelAndView(Redirect.to(item.journal().id()));
  }

  @GetMapping("/{id:journal@workitem@.+}")
  String journal(@PathVariable SmartId id, Model model) {
    model.addAttribute(
        "item",
        items.require(
            id.parent().orElseThrow(() -> new UnknownIdException(id, id + " is no journal."))));
    return "workitems/journal";
  }

  @PostMapping("/{id:workitem@.+}")
  ModelAndView submit(
      @PathVariable SmartId id,
      @Valid @ModelAttribute("draft") ContactDetails draft,
      BindingResult errors,
      @RequestParam int round,
      @RequestParam(defaultValue = "false") boolean keep,
      @RequestParam @Size(max = 200) @Nullable String reason,
      RedirectAttributes flash) {
    WorkItem item = items.require(id);
    synchronized (item) { // the second request of a double click waits for the first
      if (item.isOpen() && round != item.round()) {
        return stale(item);
      }
      if (errors.hasErrors()) {
        return form(item, HttpStatus.UNPROCESSABLE_CONTENT);
      }
      if (!item.revise(draft)) {
        return new ModelAndView("problems/closed", HttpStatus.CONFLICT).addObject("item", item);
      }
      if (!item.isOpen()) {
        return new ModelAndView(leave(item));
      }
      return keep
          ? new ModelAndView(Redirect.to(id, flash, "The draft is kept. The contact is as it was."))
          : save(item, reason, errors, flash);
    }
  }

  @PostMapping("/{id:workitem@.+}/discard")
  String discard(@PathVariable SmartId id) {
    WorkItem item = items.require(id);
    item.close("Discarded");
    return leave(item);
  }

  private ModelAndView save(
      WorkItem item, @Nullable String reason, BindingResult errors, RedirectAttributes flash) {
    try {
      if (!saver.save(item, reason)) {
        return stale(item);
      }
      item.close("Saved");
      return new ModelAndView(Redirect.to(item.subject(), flash, "The contact is saved."));
    } catch (DataIntegrityViolationException e) {
      errors.rejectValue("email", "taken", "belongs to another contact");
    } catch (TrashedException e) {
      if (e.id().equals(item.subject())) {
        throw e;
      }
      errors.rejectValue("email", "kept", "is kept by a contact in the trash, which has orders");
    }
    return form(item, HttpStatus.CONFLICT);
  }

  private String leave(WorkItem item) {
    return smart.find(item.subject()).isPresent()
        ? Redirect.to(item.subject())
        : "redirect:/contacts";
  }

  private static ModelAndView stale(WorkItem item) {
    return form(item, HttpStatus.CONFLICT)
        .addObject("draft", item.draft())
        .addObject("theirs", item.theirs());
  }

  private static ModelAndView form(WorkItem item, HttpStatus status) {
    return new ModelAndView("workitems/edit", status).addObject("item", item);
  }
}
