package dev.smartid.spring.apps.payments;

import dev.smartid.SmartId;
import dev.smartid.spring.Idempotent;
import java.net.URI;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The manual's example. */
@RestController
class OrderController {
  private final PaymentRepository payments;

  OrderController(PaymentRepository payments) {
    this.payments = payments;
  }

  @PostMapping("/orders/{order}/pay")
  @Idempotent
  ResponseEntity<Payment> pay(@PathVariable SmartId order, @RequestBody Payment payment) {
    payments.save(payment);
    return ResponseEntity.created(URI.create("/payments/" + payment.id)).body(payment);
  }
}
