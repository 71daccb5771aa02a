package dev.smartid.hibernate.internal.retention.spill;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.zip.CRC32C;

/** A set of texts that only grows. Each has an index, from 0 in the order of adding. */
public final class SpilledSet {
  private final SpillSpace space;
  private final SpilledTexts texts;

  /** A hash table with linear probing. A slot has a text's index plus 1, or 0 if it is free. */
  private SpilledLongs slots;

  private int capacity = SpillSpace.PAGE;

  public SpilledSet(SpillSpace space) {
    this.space = space;
    this.texts = new SpilledTexts(space);
    this.slots = new SpilledLongs(space);
  }

  public int size() {
    return texts.size();
  }

  public String get(int index) {
    return texts.get(index);
  }

  /** A text's index, or -1 if it has not been added. */
  public int indexOf(String text) {
    return slots.getInt(slotOf(text)) - 1;
  }

  /** Adds a text, and returns whether it is new. */
  public boolean add(String text) {
    int slot = slotOf(text);
    if (slots.get(slot) != 0) {
      return false;
    }
    slots.set(slot, texts.add(text) + 1L);
    if (size() > capacity / 2) {
      capacity *= 2;
      slots = new SpilledLongs(space);
      for (int index = 0; index < size(); index++) {
        slots.set(slotOf(get(index)), index + 1L);
      }
    }
    return true;
  }

  /** A text's index, after adding it if it is new. */
  public int intern(String text) {
    int index = indexOf(text);
    return index < 0 && add(text) ? size() - 1 : index;
  }

  /** The slot that has a text, or else the free one where it belongs. */
  private int slotOf(String text) {
    CRC32C hash = new CRC32C(); // as String.hashCode gives neighbouring ids neighbouring slots
    hash.update(text.getBytes(UTF_8));
    int slot = (int) (hash.getValue() % capacity);
    while (slots.get(slot) != 0 && !get(slots.getInt(slot) - 1).equals(text)) {
      slot = (slot + 1) % capacity;
    }
    return slot;
  }
}
