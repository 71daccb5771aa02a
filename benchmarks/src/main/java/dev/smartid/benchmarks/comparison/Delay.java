package dev.smartid.benchmarks.comparison;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.stream.DoubleStream;

/**
 * Finds how long a {@link Relay} must hold a packet to add half a millisecond to a round trip. Its
 * own threads and the timer's slack make up a part of that, which differs between machines.
 */
final class Delay {
  private static final long ADDED_NANOS = 500_000;
  private static final int ADJUSTMENTS = 4;
  private static final int ROUND_TRIPS = 300;

  private interface RoundTrip<E extends Exception> {
    void run() throws E;
  }

  private Delay() {}

  static long holdNanos() {
    long hold = ADDED_NANOS;
    for (int i = 0; i < ADJUSTMENTS; i++) {
      hold = Math.max(0, hold + ADDED_NANOS - addedNanos(hold));
    }
    return hold;
  }

  /** The median of what the relay in front of a real server adds to a statement. */
  static double addedMillis(Scratch scratch) {
    return (selectNanos(scratch, Link.NETWORK) - selectNanos(scratch, Link.LOOPBACK)) / 1e6;
  }

  private static double selectNanos(Scratch scratch, Link link) {
    scratch.use(link);
    try (Connection connection = scratch.pool.getConnection();
        PreparedStatement select = connection.prepareStatement("select 1")) {
      return medianNanos(select::execute);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The median of what a relay adds to the round trip of one byte to an echo. */
  private static long addedNanos(long holdNanos) {
    try (ServerSocket echo = new ServerSocket(0, 2, InetAddress.getLoopbackAddress());
        Relay relay = new Relay((InetSocketAddress) echo.getLocalSocketAddress(), holdNanos);
        Socket direct = connect(echo.getLocalPort(), echo);
        Socket relayed = connect(relay.address().getPort(), echo)) {
      return Math.round(roundTripNanos(relayed) - roundTripNanos(direct));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Socket connect(int port, ServerSocket echo) throws IOException {
    Socket client = new Socket(InetAddress.getLoopbackAddress(), port);
    Socket accepted = echo.accept();
    new Thread(
            () -> {
              try (accepted) {
                accepted.getInputStream().transferTo(accepted.getOutputStream());
              } catch (IOException closed) {
                // The measurement is over.
              }
            })
        .start();
    return client;
  }

  private static double roundTripNanos(Socket socket) throws IOException {
    return medianNanos(
        () -> {
          socket.getOutputStream().write(0);
          if (socket.getInputStream().read() < 0) {
            throw new IOException("The echo has closed its connection.");
          }
        });
  }

  private static <E extends Exception> double medianNanos(RoundTrip<E> roundTrip) throws E {
    DoubleStream.Builder nanos = DoubleStream.builder();
    for (int i = 0; i < ROUND_TRIPS; i++) {
      long start = System.nanoTime();
      roundTrip.run();
      nanos.add((double) (System.nanoTime() - start));
    }
    return Samples.Spread.of(nanos.build()).median();
  }
}
