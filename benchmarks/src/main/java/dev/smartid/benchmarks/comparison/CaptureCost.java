package dev.smartid.benchmarks.comparison;

import java.io.IOException;
import java.util.List;

/** What {@code smartid.capture.enabled} costs the library's own writes. */
final class CaptureCost {
  private CaptureCost() {}

  /** Two units share the connection and the history table, and only one has triggers. */
  static String measure(Options options) throws IOException {
    StringBuilder figures = new StringBuilder();
    long holdNanos = Delay.holdNanos();
    for (Database database : options.databases()) {
      try (Relay relay = new Relay(database.serverAddress(), holdNanos);
          Scratch scratch = new Scratch(database, 1);
          SmartContender off = new SmartContender(Entrant.SMARTID, scratch);
          SmartContender on = new SmartContender(Entrant.CAPTURE, scratch)) {
        scratch.connectThrough(relay);
        for (Link link : options.links()) {
          Timings timings =
              Writes.time(
                  List.of(off, on), link, List.of(Size.ONE, Size.HUNDRED), 1, options.seconds());
          figures
              .append("\n### %s: writes with capture %s\n\n".formatted(database.title, link.title))
              .append(timings.table(Entrant.SMARTID));
        }
        on.checkHistory();
      }
    }
    return figures.append("\n").toString();
  }
}
