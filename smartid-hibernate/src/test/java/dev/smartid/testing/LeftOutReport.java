package dev.smartid.testing;

import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;

/** Ends a run by naming the databases it left out, so that green is not taken for complete. */
public final class LeftOutReport implements LauncherSessionListener {
  @Override
  public void launcherSessionClosed(LauncherSession session) {
    String leftOut = ThisRun.leftOut();
    if (!leftOut.isEmpty()) {
      String rule = "*".repeat(100) + "\n";
      System.out.print("\n" + rule + leftOut + rule);
    }
  }
}
