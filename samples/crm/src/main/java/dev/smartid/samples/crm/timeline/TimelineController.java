package dev.smartid.samples.crm.timeline;

import dev.smartid.SmartId;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.samples.crm.web.PageNumber;
import dev.smartid.samples.crm.web.Redirect;
import dev.smartid.samples.crm.web.Refs;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import org.springframework.format.annotation.DateTimeFormat;
import org.springframework.stereotype.Controller;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** The history of an entity of any type, and of all of them. It names no entity class. */
@Controller
class TimelineController {
  private final SmartSession smart;
  private final History history;
  private final Refs refs;

  TimelineController(SmartSession smart, History history, Refs refs) {
    this.smart = smart;
    this.history = history;
    this.refs = refs;
  }

  /** Everything that happened, or all that one transaction did. */
  @GetMapping("/history")
  String all(
      @RequestParam @Nullable String change,
      @RequestParam(defaultValue = "1") PageNumber page,
      Model model) {
    VersionQuery query = change == null ? VersionQuery.all() : VersionQuery.all().inChange(change);
    var versions = page.newest(paging -> history.find(query, paging));
    refs.load(versions.items().stream().map(EntityVersion::id));
    model.addAttribute("entries", versions.map(version -> Entry.of(version, history)));
    model.addAttribute("change", change);
    return "timeline/all";
  }

  @GetMapping("/{id}/history")
  String timeline(
      @PathVariable SmartId id, @RequestParam(defaultValue = "1") PageNumber page, Model model) {
    var versions = page.newest(paging -> history.versions(id, paging));
    model.addAttribute("latest", latest(id));
    model.addAttribute("entries", versions.map(version -> Entry.of(version, history)));
    return "timeline/show";
  }

  /** The copy leads to copies of the same time, so an order shows the lines that it had then. */
  @GetMapping("/{id}/as-of")
  String asOf(@PathVariable SmartId id, @RequestParam Instant time, Model model) {
    model.addAttribute("latest", latest(id)).addAttribute("time", time);
    model.addAttribute("copy", history.asOf(Object.class, id, time).orElse(null));
    return "timeline/as-of";
  }

  /** The same, for a time that someone typed. */
  @GetMapping(path = "/{id}/as-of", params = "local")
  String asOfLocal(
      @PathVariable SmartId id,
      @RequestParam @DateTimeFormat(iso = DateTimeFormat.ISO.DATE_TIME) LocalDateTime local,
      Model model) {
    return asOf(id, local.atZone(ZoneId.systemDefault()).toInstant(), model);
  }

  @PostMapping("/{id}/revert")
  @Transactional
  String revert(@PathVariable SmartId id, @RequestParam long version, RedirectAttributes flash) {
    smart.reason("Reverted to version " + version);
    history.revert(Object.class, id, version);
    flash.addFlashAttribute("notice", "It is now as it was in version " + version + ".");
    return Redirect.to(id) + "/history";
  }

  /** The parts of other entities need no page of their own design. */
  @GetMapping("/{id:(?:email|orderLine|payment|tagLink)@.+}")
  String part(@PathVariable SmartId id, Model model) {
    model.addAttribute("part", smart.require(Object.class, id));
    model.addAttribute("name", refs.of(id).name());
    return "timeline/part";
  }

  private EntityVersion latest(SmartId id) {
    return history.versions(id, Paging.newest(1)).stream()
        .findFirst()
        .orElseThrow(() -> new UnknownIdException(id, id + " has no history."));
  }
}
