package dev.smartid.faults;

import dev.smartid.faults.app.Reply;
import dev.smartid.faults.app.Reply.Result;
import dev.smartid.faults.app.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What the clients asked and were told. It lives outside the processes that are killed. */
final class Ledger {
  record Entry(Request request, Reply reply) {
    boolean is(Result result) {
      return reply.result() == result;
    }
  }

  private final List<Entry> entries = new ArrayList<>();
  private final List<Fault> faults = new ArrayList<>();

  synchronized Result note(Request request, Reply reply) {
    entries.add(new Entry(request, reply));
    return reply.result();
  }

  /** Notes a fault whose effect has been seen. */
  synchronized void happened(Fault fault) {
    faults.add(fault);
  }

  synchronized List<Entry> entries() {
    return List.copyOf(entries);
  }

  synchronized long count(Result result) {
    return entries.stream().filter(entry -> entry.is(result)).count();
  }

  synchronized int count(Fault fault) {
    return Collections.frequency(faults, fault);
  }
}
