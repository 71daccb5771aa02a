package dev.smartid.spring.internal.idempotency;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The SHA-256 of a sequence of values. Each has its length before it, so none runs into the next.
 */
final class Sha256 {

  private static final int CHUNK_LENGTH = 4096;

  private final MessageDigest sha;

  Sha256() {
    try {
      sha = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  void add(long number) {
    sha.update(ByteBuffer.allocate(Long.BYTES).putLong(number).array());
  }

  void add(@Nullable String text) {
    add(text == null ? -1 : text.length());
    if (text != null) {
      addChars(CharBuffer.wrap(text));
    }
  }

  /** Does what {@link #add(String)} does, for a text that the caller writes piece by piece. */
  Writer startText(int length) {
    add(length);
    return new Writer() {
      @Override
      public void write(char[] chars, int offset, int count) {
        addChars(CharBuffer.wrap(chars, offset, count));
      }

      @Override
      public void flush() {}

      @Override
      public void close() {}
    };
  }

  void add(long length, InputStream content) throws IOException {
    add(length);
    try (content) {
      content.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), sha));
    }
  }

  String hex() {
    return HexFormat.of().formatHex(sha.digest());
  }

  /** Takes chars as they are, since an encoder would make all unpaired surrogates alike. */
  private void addChars(CharBuffer chars) {
    ByteBuffer chunk =
        ByteBuffer.allocate(Character.BYTES * Math.min(chars.remaining(), CHUNK_LENGTH));
    while (chars.hasRemaining()) {
      chunk.clear();
      while (chunk.hasRemaining() && chars.hasRemaining()) {
        chunk.putChar(chars.get());
      }
      sha.update(chunk.flip());
    }
  }
}
