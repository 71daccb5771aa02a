package dev.smartid.samples.crm.tags;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityTags;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.SmartTag;
import dev.smartid.hibernate.TagLink;
import dev.smartid.hibernate.Tags;
import dev.smartid.samples.crm.web.Redirect;
import jakarta.validation.constraints.Size;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Puts tags on an entity of any type. The note is the link's own data. */
@Controller
class TaggingController {
  private static final List<String> FIRST_COLORS =
      List.of("#2f6fde", "#1f9d6b", "#d9822b", "#9b51c9", "#d6456b", "#1c9bb0");

  private final SmartSession smart;
  private final Tags tags;

  TaggingController(SmartSession smart, Tags tags) {
    this.smart = smart;
    this.tags = tags;
  }

  @PostMapping("/{id}/tags")
  @Transactional
  String add(
      @PathVariable SmartId id,
      @RequestParam @Size(max = SmartTag.MAX_NAME) String name,
      @RequestParam @Size(max = 200) @Nullable String note,
      RedirectAttributes flash) {
    TagLink link = note == null ? tags.add(id, name) : tags.add(id, name, Map.of("note", note));
    SmartTag tag = link.tag();
    if (tag.color() == null) {
      tag.setColor(FIRST_COLORS.get(Math.floorMod(tag.id().hashCode(), FIRST_COLORS.size())));
    }
    return Redirect.to(id, flash, "Tagged with " + tag.name() + ".");
  }

  @PostMapping("/{id:tagLink@.+}")
  @Transactional
  String note(
      @PathVariable SmartId id,
      @RequestParam @Size(max = 200) @Nullable String note,
      RedirectAttributes flash) {
    TagLink link = smart.require(TagLink.class, id);
    link.setData(note == null ? Map.of() : Map.of("note", note));
    return Redirect.to(link.entity(), flash, "The note is saved.");
  }

  @GetMapping("/{id:entityTags@.+}")
  String choose(@PathVariable SmartId id, Model model) {
    EntityTags links = smart.require(EntityTags.class, id);
    model.addAttribute("owner", links.entity());
    model.addAttribute("chosen", links.stream().map(link -> link.tag().id()).toList());
    model.addAttribute("tags", tags.all());
    return "tags/choose";
  }

  /** Sets all of an entity's tags at once. Links that stay keep their notes. */
  @PostMapping("/{id:entityTags@.+}")
  @Transactional
  String set(
      @PathVariable SmartId id,
      @RequestParam(name = "tag", defaultValue = "") Set<SmartId> chosen,
      RedirectAttributes flash) {
    EntityTags links = smart.require(EntityTags.class, id);
    links.set(chosen.stream().map(tag -> smart.require(SmartTag.class, tag).name()).toList());
    return Redirect.to(links.entity(), flash, "The tags are saved.");
  }
}
