package dev.smartid;

import java.io.Serial;
import java.util.List;

/** Start-up was refused. It lists every fault in the mapping, so that one round fixes them all. */
public final class MappingRefusedException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  private final String[] faults;

  /** Makes a message of a heading and one line for each fault. */
  public MappingRefusedException(List<String> faults) {
    super("SmartId cannot start with this mapping:\n - " + String.join("\n - ", faults));
    this.faults = faults.toArray(String[]::new);
  }

  /** Returns the faults in the order of the message. The list cannot be changed. */
  public List<String> faults() {
    return List.of(faults);
  }
}
