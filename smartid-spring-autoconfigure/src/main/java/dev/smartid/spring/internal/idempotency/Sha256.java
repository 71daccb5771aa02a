package dev.smartid.spring.internal.idempotency;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The SHA-256 of a sequence of values. Each has its length before it, so none runs into the next.
 */
final class Sha256 {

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

  /** Takes chars as they are, since an encoder would make all unpaired surrogates alike. */
  void add(@Nullable String text) {
    add(text == null ? -1 : text.length());
    if (text != null) {
      ByteBuffer chars = ByteBuffer.allocate(Character.BYTES * text.length());
      chars.asCharBuffer().put(text);
      sha.update(chars);
    }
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
}
