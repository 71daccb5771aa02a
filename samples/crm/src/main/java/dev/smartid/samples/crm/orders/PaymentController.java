package dev.smartid.samples.crm.orders;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Outcome;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.samples.crm.web.Redirect;
import jakarta.validation.constraints.Digits;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import java.time.Clock;
import org.springframework.stereotype.Controller;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Takes payments. It needs no lock, no token store and no script that disables the button. */
@Controller
class PaymentController {
  private final SmartSession smart;
  private final Clock clock;

  PaymentController(SmartSession smart, Clock clock) {
    this.smart = smart;
    this.clock = clock;
  }

  @PostMapping("/{id:order@.+}/payments")
  @Transactional
  String pay(
      @PathVariable SmartId id,
      @RequestParam @Min(1) @Max(999) int instalment,
      @RequestParam @Positive @Digits(integer = 8, fraction = 2) BigDecimal amount,
      RedirectAttributes flash) {
    Order order = smart.require(Order.class, id);
    Outcome<Payment> outcome =
        smart.persistOnce(new Payment(order, instalment, amount, clock.instant()));
    return Redirect.to(
        id,
        flash,
        outcome.created()
            ? "The payment is recorded."
            : "That payment was recorded already, and has not been made again.");
  }
}
