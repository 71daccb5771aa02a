package dev.smartid.samples.crm.sync;

import dev.smartid.SmartId;
import dev.smartid.hibernate.ImportReport;
import dev.smartid.hibernate.Importer;
import dev.smartid.samples.crm.contacts.Contact;
import dev.smartid.samples.crm.contacts.ContactDetails;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.task.TaskExecutor;
import org.springframework.stereotype.Service;

/**
 * Imports the ledger's customers in the background. Number 1001 becomes {@code
 * contact@1001-ledger}, so no table maps the ledger's numbers to ours.
 */
@Service
class LedgerSync {
  private static final Logger LOG = LoggerFactory.getLogger(LedgerSync.class);
  private static final ImportReport NOTHING = new ImportReport(0, 0, 0, 0, 0, List.of(), List.of());

  private final Ledger ledger;
  private final Importer<Contact> importer;
  private final TaskExecutor executor;
  private volatile Run last = new Run(State.NEVER_RUN, NOTHING);

  enum State {
    NEVER_RUN,
    RUNNING,
    DONE,
    STOPPED
  }

  /** The latest run, and what it has done so far. */
  record Run(State state, ImportReport report) {}

  LedgerSync(Ledger ledger, EntityManagerFactory factory, TaskExecutor executor) {
    this.ledger = ledger;
    this.executor = executor;
    this.importer = Importer.of(factory, Contact.class).actor("Ledger sync").batchSize(10);
  }

  Run last() {
    return last;
  }

  /** Two runs at once would do no harm, but the page shows only one. */
  synchronized void start() {
    if (last.state() != State.RUNNING) {
      last = new Run(State.RUNNING, NOTHING);
      executor.execute(this::run);
    }
  }

  private void run() {
    try {
      ImportReport report =
          importer
              .onProgress(soFar -> last = new Run(State.RUNNING, soFar))
              .run(ledger.customers(), LedgerSync::idOf, LedgerSync::fill);
      last = new Run(State.DONE, report);
    } catch (RuntimeException e) {
      LOG.error("The sync stopped.", e);
      last = new Run(State.STOPPED, last.report());
    }
  }

  private static SmartId idOf(Ledger.Customer customer) {
    return SmartId.external("contact", "ledger", String.valueOf(customer.number()));
  }

  /** The ledger has no phone numbers, so ours stay. */
  private static void fill(Ledger.Customer customer, Contact contact) {
    contact.update(
        new ContactDetails(
            customer.name(),
            customer.email(),
            customer.company(),
            customer.city(),
            contact.phone()));
  }
}
