package dev.smartid.spring.apps.shop;

import java.util.List;
import java.util.Map;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.jpa.domain.Specification;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class CustomerController {
  private final Customers customers;

  CustomerController(Customers customers) {
    this.customers = customers;
  }

  @DeleteMapping("/customers/{id}")
  void delete(@PathVariable Long id, @RequestParam String way) {
    String name = customers.findById(id).orElseThrow().name;
    switch (way) {
      case "deleteById" -> customers.deleteById(id);
      case "deleteAll" -> customers.deleteAll();
      case "deleteAllInBatch" -> customers.deleteAllInBatch();
      case "deleteAllByIdInBatch" -> customers.deleteAllByIdInBatch(List.of(id));
      case "derived" -> customers.deleteByName(name);
      case "query" -> customers.dismiss(name);
      default -> throw new IllegalArgumentException(way);
    }
  }

  /** How many customers each way of reading finds. */
  @GetMapping("/customers/{id}")
  Map<String, Number> read(@PathVariable Long id) {
    Specification<Customer> named = (root, query, criteria) -> root.get("name").isNotNull();
    return Map.of(
        "findById", customers.findById(id).stream().count(),
        "existsById", customers.existsById(id) ? 1 : 0,
        "count", customers.count(),
        "page", customers.findAll(PageRequest.of(1, 1)).getTotalElements(),
        "specification", customers.findAll(named).size(),
        "projection", customers.findNamesBy().size());
  }
}
