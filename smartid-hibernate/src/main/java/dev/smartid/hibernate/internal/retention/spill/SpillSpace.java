package dev.smartid.hibernate.internal.retention.spill;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * Hands out pages of zeros: the first few megabytes from the heap, and the rest from a temporary
 * file that is mapped into memory. No page may be used after {@link #close}.
 */
public final class SpillSpace implements AutoCloseable {
  /** How many numbers a page has. */
  static final int PAGE = 1_024;

  private static final System.Logger LOG = System.getLogger(SpillSpace.class.getName());

  /** How many pages come from the heap at first, and by how many the file grows. */
  private static final int STEP = 512;

  private int heapPagesLeft = STEP;
  private @Nullable FileChannel file;
  private LongBuffer mapped = LongBuffer.allocate(0);

  LongBuffer newPage() {
    if (heapPagesLeft == 0 && !mapped.hasRemaining()) {
      try {
        mapped = growFile();
      } catch (IOException e) {
        LOG.log(
            System.Logger.Level.WARNING,
            "Cannot write a temporary file, so the work continues on the heap. Set java.io.tmpdir to a writable directory with free space.",
            e);
        heapPagesLeft = Integer.MAX_VALUE;
      }
    }
    if (heapPagesLeft > 0) {
      heapPagesLeft--;
      return LongBuffer.allocate(PAGE);
    }
    LongBuffer page = mapped.slice(mapped.position(), PAGE);
    mapped.position(mapped.position() + PAGE);
    return page;
  }

  private LongBuffer growFile() throws IOException {
    if (file == null) {
      file =
          FileChannel.open(
              Files.createTempFile("smartid-spill", null), READ, WRITE, DELETE_ON_CLOSE);
    }
    long start = file.position();
    // Writing the zeros makes a full disk fail here, and not at some later access to the memory.
    ByteBuffer zeros = ByteBuffer.allocate(PAGE * Long.BYTES);
    for (int page = 0; page < STEP; page++) {
      zeros.clear();
      while (zeros.hasRemaining()) {
        file.write(zeros);
      }
    }
    return file.map(FileChannel.MapMode.READ_WRITE, start, file.position() - start).asLongBuffer();
  }

  /**
   * Empties the file, as its mappings would keep it on the disk until they are garbage collected.
   */
  @Override
  public void close() {
    if (file != null) {
      try (FileChannel closing = file) {
        closing.truncate(0);
      } catch (IOException e) {
        LOG.log(System.Logger.Level.DEBUG, "The temporary file stays until it is unmapped", e);
      }
    }
  }
}
