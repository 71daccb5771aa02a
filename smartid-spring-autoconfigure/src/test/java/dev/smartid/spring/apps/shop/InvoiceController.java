package dev.smartid.spring.apps.shop;

import dev.smartid.ReferencedException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.VersionQuery;
import java.util.List;
import java.util.Map;
import org.springframework.data.domain.Pageable;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class InvoiceController {
  record Ids(SmartId one, List<SmartId> many, Map<SmartId, Integer> keyed) {}

  record Form(SmartId id) {}

  private final Invoices invoices;
  private final SmartSession smart;
  private final Trash trash;

  InvoiceController(Invoices invoices, SmartSession smart, Trash trash) {
    this.invoices = invoices;
    this.smart = smart;
    this.trash = trash;
  }

  @PostMapping("/invoices/{id}/restore")
  void restore(@PathVariable SmartId id) {
    trash.restore(id);
  }

  @DeleteMapping("/invoices/{id}")
  @Transactional
  void delete(@PathVariable SmartId id, @RequestParam(defaultValue = "Duplicate") String why) {
    smart.reason(why);
    invoices.deleteById(id);
  }

  @DeleteMapping("/invoices")
  void deleteInBulk(@RequestParam List<SmartId> ids) {
    invoices.deleteAllByIdInBatch(ids);
  }

  @PostMapping("/invoices/{id}")
  void save(@PathVariable SmartId id) {
    Invoice invoice = new Invoice();
    invoice.id = id;
    invoices.save(invoice);
  }

  @GetMapping("/invoices/{id}/versions")
  int versions(@PathVariable SmartId id, Pageable page) {
    return invoices.findVersions(id, page).getNumberOfElements();
  }

  @DeleteMapping(path = "/invoices/{id}", params = "who")
  @Transactional
  void deleteFor(@PathVariable SmartId id, @RequestParam String who) {
    smart.actor(who);
    invoices.deleteById(id);
  }

  @PostMapping("/changes/{change}/undo")
  void undo(@PathVariable String change) {
    invoices.undo(VersionQuery.all().inChange(change));
  }

  @GetMapping("/invoices/{id}/diff")
  int diff(@PathVariable SmartId id) {
    return invoices.diff(id, 1, 99).size();
  }

  /** As a form does that binds to an entity, fails validation, and is shown again. */
  @GetMapping("/invoices/{id}/preview")
  int preview(@PathVariable SmartId id) {
    invoices.findById(id).orElseThrow().subject = "Not saved";
    return smart.history().versions(id).size();
  }

  @GetMapping("/invoices/{id}/first")
  int itemsAtFirst(@PathVariable SmartId id) {
    return invoices.findVersion(id, 1).orElseThrow().items.size();
  }

  /** The read is a transaction of its own, which would use the actor up. */
  @PostMapping("/invoices/{id}/sign")
  void sign(@PathVariable SmartId id) {
    smart.actor("notary");
    Invoice invoice = invoices.findById(id).orElseThrow();
    invoice.subject = "Signed";
    invoices.save(invoice);
  }

  @PostMapping("/echo")
  Ids echo(@RequestBody Ids ids) {
    return ids;
  }

  @GetMapping("/echo")
  Form echo(@RequestParam(required = false) SmartId id) {
    return new Form(id);
  }

  @GetMapping("/own-handler")
  void referenced() {
    throw new ReferencedException(SmartId.of("invoice", 1), "In use.");
  }
}
