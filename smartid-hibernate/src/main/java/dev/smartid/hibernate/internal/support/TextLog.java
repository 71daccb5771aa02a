package dev.smartid.hibernate.internal.support;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * Lines of text, deflated in blocks, so that the ids of a million rows take a few megabytes. A line
 * must not contain a line break.
 */
public final class TextLog {
  /** How many lines a block has, except the last. */
  public static final int BLOCK = 5_000;

  private final List<byte[]> blocks = new ArrayList<>();
  private final List<String> tail = new ArrayList<>();

  public void add(String line) {
    tail.add(line);
    if (tail.size() == BLOCK) {
      ByteArrayOutputStream block = new ByteArrayOutputStream();
      try (OutputStream deflating = new DeflaterOutputStream(block)) {
        deflating.write(String.join("\n", tail).getBytes(StandardCharsets.UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      blocks.add(block.toByteArray());
      tail.clear();
    }
  }

  public int size() {
    return blocks.size() * BLOCK + tail.size();
  }

  /** Hands over the lines in order, a block at a time. */
  public void forEachBlock(Consumer<List<String>> work) {
    for (int number = 0; number * BLOCK < size(); number++) {
      work.accept(block(number));
    }
  }

  /** The lines of one block, counted from 0. */
  public List<String> block(int number) {
    if (number == blocks.size()) {
      return List.copyOf(tail);
    }
    try (InputStream inflating =
        new InflaterInputStream(new ByteArrayInputStream(blocks.get(number)))) {
      return new String(inflating.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
