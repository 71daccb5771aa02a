package dev.smartid.benchmarks.comparison;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Stands for a network, by holding back what clients send to a server. Each packet waits from its
 * own arrival, so those that are sent together arrive together. Answers pass at once.
 */
final class Relay implements AutoCloseable {
  private static final int BUFFER_BYTES = 65_536;

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicLong roundTrips = new AtomicLong();
  private final InetSocketAddress serverAddress;
  private final long holdNanos;

  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Packet(byte[] bytes, long dueNanos) {}

  /** Something to do with sockets, until one of them closes. */
  private interface Transfer {
    void run() throws IOException, InterruptedException;
  }

  Relay(InetSocketAddress serverAddress, long holdNanos) throws IOException {
    this.serverAddress = serverAddress;
    this.holdNanos = holdNanos;
    threads.execute(this::accept);
  }

  InetSocketAddress address() {
    return (InetSocketAddress) listener.getLocalSocketAddress();
  }

  /** How often the server has answered after a request. */
  long roundTrips() {
    return roundTrips.get();
  }

  @Override
  public void close() {
    threads.shutdownNow();
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void accept() {
    try {
      while (true) {
        new Connection(listener.accept()).start();
      }
    } catch (IOException | RejectedExecutionException closed) {
      close();
    }
  }

  private final class Connection {
    private final Socket client;
    private final Socket server = new Socket();
    private final BlockingQueue<Packet> held = new LinkedBlockingQueue<>();
    private final AtomicBoolean asked = new AtomicBoolean();

    Connection(Socket client) {
      this.client = client;
    }

    void start() throws IOException {
      server.connect(serverAddress);
      server.setTcpNoDelay(true);
      client.setTcpNoDelay(true);
      run(this::holdRequests);
      run(this::sendRequests);
      run(this::sendAnswers);
    }

    private void holdRequests() throws IOException {
      InputStream in = client.getInputStream();
      byte[] buffer = new byte[BUFFER_BYTES];
      for (int size; (size = in.read(buffer)) > 0; ) {
        asked.set(true);
        held.add(new Packet(Arrays.copyOf(buffer, size), System.nanoTime() + holdNanos));
      }
    }

    private void sendRequests() throws IOException, InterruptedException {
      OutputStream out = server.getOutputStream();
      while (true) {
        Packet packet = held.take();
        // Thread.sleep would round up to a millisecond.
        for (long left; (left = packet.dueNanos - System.nanoTime()) > 0; ) {
          LockSupport.parkNanos(left);
        }
        out.write(packet.bytes);
      }
    }

    private void sendAnswers() throws IOException {
      InputStream in = server.getInputStream();
      OutputStream out = client.getOutputStream();
      byte[] buffer = new byte[BUFFER_BYTES];
      for (int size; (size = in.read(buffer)) > 0; ) {
        if (asked.getAndSet(false)) {
          roundTrips.incrementAndGet();
        }
        out.write(buffer, 0, size);
      }
    }

    private void run(Transfer transfer) {
      threads.execute(
          () -> {
            try (client;
                server) {
              transfer.run();
            } catch (IOException | InterruptedException ended) {
              // Both sockets are closed now, which is how their other ends learn of it.
            }
          });
    }
  }
}
