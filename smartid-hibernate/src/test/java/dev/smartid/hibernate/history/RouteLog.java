package dev.smartid.hibernate.history;

import java.util.ArrayList;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects the debug lines that say by which route versions are written. */
final class RouteLog {
  private RouteLog() {}

  static List<String> during(Runnable work) {
    List<String> lines = new ArrayList<>();
    Logger logger = Logger.getLogger("dev.smartid.versions");
    Handler handler =
        new Handler() {
          @Override
          public void publish(LogRecord line) {
            lines.add(line.getMessage());
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        };
    logger.setLevel(Level.FINE);
    logger.addHandler(handler);
    try {
      work.run();
    } finally {
      logger.removeHandler(handler);
      logger.setLevel(null);
    }
    return lines;
  }
}
