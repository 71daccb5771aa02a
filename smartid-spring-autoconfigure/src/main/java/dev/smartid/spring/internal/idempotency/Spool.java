package dev.smartid.spring.internal.idempotency;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * A response's body until it can be sent. One that is too large to store waits in a temporary file.
 * Failures are unchecked, as a {@code PrintWriter} would hide the others.
 */
final class Spool extends ServletOutputStream {
  private final long limit;
  private final ByteArrayOutputStream memory = new ByteArrayOutputStream();
  private OutputStream target = memory;
  private @Nullable FileChannel file;
  private long size;

  Spool(long limit) {
    this.limit = limit;
  }

  /** Null if the body is over the limit. */
  byte @Nullable [] bytes() {
    return file == null ? memory.toByteArray() : null;
  }

  void sendTo(HttpServletResponse response) throws IOException {
    response.setContentLengthLong(size);
    if (file == null) {
      memory.writeTo(response.getOutputStream());
    } else {
      target.flush();
      Channels.newInputStream(file.position(0)).transferTo(response.getOutputStream());
    }
    response.flushBuffer();
  }

  /** Empties it, and deletes the file. */
  void clear() {
    FileChannel open = file;
    file = null;
    target = memory;
    memory.reset();
    size = 0;
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void write(int oneByte) {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] from, int offset, int length) {
    try {
      size += length;
      if (size > limit && file == null) {
        file =
            FileChannel.open(
                Files.createTempFile("smartid-response", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        target = new BufferedOutputStream(Channels.newOutputStream(file));
        memory.writeTo(target);
      }
      target.write(from, offset, length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public boolean isReady() {
    return true;
  }

  @Override
  public void setWriteListener(WriteListener listener) {
    throw BufferedRequest.notAsync();
  }
}
