package dev.smartid;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.UUID;

/**
 * Makes version 7 UUIDs (RFC 9562). There is no counter within a millisecond, because a counter
 * would let whoever knows one id guess the next.
 */
final class UuidV7 {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final long VERSION = 0x7000L;
  private static final long VARIANT = 1L << 63;

  private UuidV7() {}

  static UUID next() {
    byte[] bytes = new byte[Short.BYTES + Long.BYTES];
    RANDOM.nextBytes(bytes);
    ByteBuffer random = ByteBuffer.wrap(bytes);
    long high = (System.currentTimeMillis() << 16) | VERSION | (random.getShort() & 0x0FFF);
    long low = VARIANT | (random.getLong() >>> 2);
    return new UUID(high, low);
  }
}
