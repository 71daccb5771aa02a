package dev.smartid.spring.apps.payments;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.spring.Idempotent;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.Callable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.stereotype.Controller;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/**
 * Each handler makes one payment. The header Act, which is no part of a request's identity, adds
 * trouble.
 */
@Controller
class PaymentController {
  private final PaymentRepository payments;
  private final Gate gate;
  private final JdbcTemplate jdbc;
  private final Ledger ledger;

  PaymentController(PaymentRepository payments, Gate gate, JdbcTemplate jdbc, Ledger ledger) {
    this.ledger = ledger;
    this.payments = payments;
    this.gate = gate;
    this.jdbc = jdbc;
  }

  @PostMapping("/payments")
  @Idempotent
  ResponseEntity<Object> pay(
      @RequestBody Map<String, Object> ignored,
      @RequestHeader(name = "Act", defaultValue = "") String act,
      @RequestHeader(name = "Status", defaultValue = "201") int status,
      HttpServletResponse response)
      throws IOException {
    Payment payment = payments.saveAndFlush(new Payment());
    payment.amount = BigDecimal.TEN;
    switch (act) {
      case "hold" -> gate.hold();
      case "hold after commit" ->
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                  gate.hold();
                }
              });
      case "fail at commit" ->
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                  clash();
                }
              });
      case "throw" -> throw new IOException("The bank is down.");
      case "strictly" -> ledger.strictly(payments::flush);
      case "loosely" -> ledger.loosely(payments::flush);
      case "error page" -> response.sendError(403);
      case "catch" -> assertThatThrownBy(this::clash).isInstanceOf(DataAccessException.class);
      case "catch sql" ->
          assertThatThrownBy(() -> jdbc.execute("select nothing from nowhere"))
              .isInstanceOf(DataAccessException.class);
      default -> {}
    }
    return ResponseEntity.status(status)
        .location(URI.create("/payments/" + payment.id))
        .eTag("\"" + payment.id.key() + "\"")
        .header("Set-Cookie", "basket=empty")
        .header("Link", "</a>", "</b>")
        .body(act.equals("large") ? "x".repeat(3000) : payment);
  }

  @PostMapping("/optional")
  @Idempotent(required = false)
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void optional() {
    payments.save(new Payment());
  }

  @PostMapping("/form")
  @Idempotent
  String form(@RequestParam BigDecimal amount, RedirectAttributes next) {
    next.addFlashAttribute("notice", "Paid"); // which starts a session
    return "redirect:/payments/" + payments.save(new Payment()).id + "?amount=" + amount;
  }

  @PostMapping("/page")
  @Idempotent
  ModelAndView page(@RequestParam String view) {
    return new ModelAndView(view, "id", payments.save(new Payment()).id);
  }

  @PostMapping("/thanks")
  @ResponseBody
  String thanks() {
    return "Thanks";
  }

  @PostMapping("/guarded")
  @Idempotent
  @PreAuthorize("authentication.name == 'ann'")
  @ResponseBody
  Payment guarded() {
    return payments.save(new Payment());
  }

  @PostMapping("/upload")
  @Idempotent
  void upload(
      @RequestParam String note, @RequestParam MultipartFile receipt, HttpServletResponse response)
      throws IOException {
    response.setContentType("text/plain");
    response
        .getWriter()
        .print(
            payments.save(new Payment()).id
                + " "
                + note
                + " "
                + new String(receipt.getBytes(), StandardCharsets.UTF_8));
    response.flushBuffer();
  }

  @PostMapping("/serializable")
  @Idempotent
  @Transactional(isolation = Isolation.SERIALIZABLE)
  @ResponseBody
  Integer serializable() {
    ledger.strictly(() -> payments.save(new Payment()));
    return jdbc.execute(
        (ConnectionCallback<Integer>) connection -> connection.getTransactionIsolation());
  }

  @PostMapping("/hidden-async")
  @Idempotent
  @ResponseBody
  Object hiddenAsync() {
    payments.save(new Payment());
    return (Callable<Payment>) () -> payments.save(new Payment());
  }

  @ExceptionHandler(DataIntegrityViolationException.class)
  ResponseEntity<String> duplicate() {
    return ResponseEntity.status(409).body("Duplicate");
  }

  @ExceptionHandler(IllegalStateException.class)
  ResponseEntity<String> misuse(IllegalStateException e) {
    return ResponseEntity.status(500).body(e.getMessage());
  }

  private void clash() {
    for (int i = 0; i < 2; i++) {
      Payment payment = new Payment();
      payment.reference = "twice";
      payments.saveAndFlush(payment);
    }
  }
}
