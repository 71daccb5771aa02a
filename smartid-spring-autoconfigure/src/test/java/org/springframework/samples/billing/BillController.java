package org.springframework.samples.billing;

import dev.smartid.spring.Idempotent;
import dev.smartid.spring.apps.domains.billing.Bill;
import dev.smartid.spring.apps.domains.billing.Bills;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** It has such a package as applications have that grew from Spring's samples. */
@RestController
public class BillController {
  private final Bills bills;

  BillController(Bills bills) {
    this.bills = bills;
  }

  @PostMapping("/bills")
  @Idempotent(unit = "billingUnit")
  Long create() {
    return bills.save(new Bill()).id;
  }
}
