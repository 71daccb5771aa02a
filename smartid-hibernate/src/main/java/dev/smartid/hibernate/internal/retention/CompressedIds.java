package dev.smartid.hibernate.internal.retention;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.support.TextLog;
import java.util.AbstractList;
import java.util.List;
import java.util.Objects;

/**
 * An unmodifiable list of ids for a report, in a few bytes each. It is quickest to read in order.
 */
final class CompressedIds extends AbstractList<SmartId> {
  private final TextLog ids;
  private volatile Block lastRead = new Block(-1, List.of());

  private record Block(int number, List<String> ids) {}

  /** Takes a log that no longer changes. */
  CompressedIds(TextLog ids) {
    this.ids = ids;
  }

  @Override
  public int size() {
    return ids.size();
  }

  @Override
  public SmartId get(int index) {
    int number = Objects.checkIndex(index, size()) / TextLog.BLOCK;
    Block block = lastRead;
    if (block.number != number) {
      block = new Block(number, ids.block(number));
      lastRead = block;
    }
    return SmartId.parse(block.ids.get(index % TextLog.BLOCK));
  }
}
