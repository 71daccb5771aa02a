package dev.smartid.samples.crm.sync;

import static java.util.stream.Collectors.joining;

import dev.smartid.SmartId;
import dev.smartid.hibernate.ImportReport;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.validation.ConstraintViolationException;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Starts the sync, and shows its progress and report. */
@Controller
class SyncController {
  private final LedgerSync sync;
  private final Ledger ledger;

  record Refusal(@Nullable SmartId id, String why) {}

  SyncController(LedgerSync sync, Ledger ledger) {
    this.sync = sync;
    this.ledger = ledger;
  }

  @GetMapping("/sync")
  String show(Model model, HttpServletResponse response) {
    LedgerSync.Run run = sync.last();
    if (run.state() == LedgerSync.State.RUNNING) {
      response.setHeader("Refresh", "1");
    }
    model.addAttribute("state", run.state().name()).addAttribute("report", run.report());
    model.addAttribute(
        "refusals", run.report().failures().stream().map(SyncController::explain).toList());
    model.addAttribute("size", Ledger.SIZE);
    return "sync";
  }

  @PostMapping("/sync")
  String start() {
    sync.start();
    return "redirect:/sync";
  }

  @PostMapping("/sync/move")
  String move(RedirectAttributes flash) {
    ledger.moveSomeone();
    flash.addFlashAttribute("notice", "A customer has moved in the ledger. Sync to fetch that.");
    return "redirect:/sync";
  }

  private static Refusal explain(ImportReport.Failure failure) {
    String why =
        failure.cause() instanceof ConstraintViolationException invalid
            ? invalid.getConstraintViolations().stream()
                .map(fault -> "The " + fault.getPropertyPath() + " " + fault.getMessage() + ".")
                .collect(joining(" "))
            : "The database refused it. Another contact may have its e-mail address.";
    return new Refusal(failure.id(), why);
  }
}
