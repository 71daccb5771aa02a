package dev.smartid.spring.internal.idempotency;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that are written once and can be read many times. Beyond a megabyte they go to a temporary
 * file. Its failures are unchecked, so that a {@code PrintWriter} cannot hide them, and a parser's
 * caller cannot mistake them for malformed input.
 */
final class SpillBuffer extends OutputStream {
  private static final int MEMORY_LIMIT = 1 << 20;

  /** For each transfer, a channel allocates as much direct memory, and keeps it for the thread. */
  private static final int TRANSFER_SIZE = 1 << 16;

  private @Nullable FileChannel file;
  private long fileSize;

  /** The bytes that follow those in the file. */
  private byte[] tail = new byte[0];

  private int tailSize;

  long size() {
    return fileSize + tailSize;
  }

  @Override
  public void write(int oneByte) {
    makeRoom(1);
    tail[tailSize++] = (byte) oneByte;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    for (int done = 0; done < length; ) {
      int count = makeRoom(length - done);
      System.arraycopy(bytes, offset + done, tail, tailSize, count);
      tailSize += count;
      done += count;
    }
  }

  /** Returns a stream from a position to the present end. It needs no closing. */
  InputStream readFrom(long position) {
    if (file == null) {
      return new ByteArrayInputStream(tail, (int) position, tailSize - (int) position);
    }
    return new BufferedInputStream(new FileInput(moveTailToFile(), position, fileSize));
  }

  /** Empties the buffer, and deletes its file. It can then be written again. */
  @Override
  public void close() {
    FileChannel open = file;
    file = null;
    fileSize = 0;
    tail = new byte[0];
    tailSize = 0;
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns how many of the wanted bytes now fit into the tail, which is at least one. */
  private int makeRoom(int wanted) {
    if (tailSize == MEMORY_LIMIT) {
      moveTailToFile();
    }
    int count = Math.min(wanted, MEMORY_LIMIT - tailSize);
    if (tailSize + count > tail.length) {
      tail =
          Arrays.copyOf(tail, Math.min(MEMORY_LIMIT, Math.max(tailSize + count, 2 * tail.length)));
    }
    return count;
  }

  private FileChannel moveTailToFile() {
    try {
      if (file == null) {
        file =
            FileChannel.open(
                Files.createTempFile("smartid-", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      for (int done = 0; done < tailSize; ) {
        done += file.write(ByteBuffer.wrap(tail, done, Math.min(tailSize - done, TRANSFER_SIZE)));
      }
      fileSize += tailSize;
      tailSize = 0;
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Has its own position, so that several can read one file. */
  private static final class FileInput extends InputStream {
    private final FileChannel file;
    private final long end;
    private long position;

    FileInput(FileChannel file, long position, long end) {
      this.file = file;
      this.position = position;
      this.end = end;
    }

    @Override
    public int available() {
      return (int) Math.min(end - position, Integer.MAX_VALUE);
    }

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) {
      if (position == end) {
        return -1;
      }
      try {
        int wanted = Math.min(length, Math.min(available(), TRANSFER_SIZE));
        int count = file.read(ByteBuffer.wrap(into, offset, wanted), position);
        position += count;
        return count;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
