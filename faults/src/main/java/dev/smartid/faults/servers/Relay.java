package dev.smartid.faults.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The network between one application and its server. It can lose the answer to a commit, and cut
 * connections.
 */
public final class Relay implements AutoCloseable {
  /** The drivers of MariaDB and MySQL send this word, and PostgreSQL answers with it. */
  private static final String COMMIT = "COMMIT";

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final IntSupplier serverPort;
  private volatile @Nullable Trap trap;

  private Relay(IntSupplier serverPort) throws IOException {
    this.serverPort = serverPort;
  }

  /** Starts a relay, which asks for the server's port at each connection. */
  public static Relay to(IntSupplier serverPort) throws IOException {
    Relay relay = new Relay(serverPort);
    relay.threads.execute(relay::accept);
    return relay;
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Keeps back the answer to the commit of the transaction that sends a text to the server. */
  public Trap trapCommitOf(String text) {
    Trap set = new Trap(text);
    trap = set;
    return set;
  }

  public void cutAll() {
    links.forEach(Link::cut);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cutAll();
    threads.shutdownNow();
  }

  private void accept() {
    try {
      while (true) {
        Link link = new Link(listener.accept());
        links.add(link);
        threads.execute(link::connect);
      }
    } catch (IOException | RejectedExecutionException closed) {
      cutAll();
    }
  }

  /** Closing it cuts the connection that it has caught. */
  public static final class Trap implements AutoCloseable {
    private final String text;
    private @Nullable Link caught;
    private boolean closed;

    private Trap(String text) {
      this.text = text;
    }

    public synchronized boolean hasSprung() {
      return caught != null;
    }

    private synchronized boolean catches(Link link) {
      if (!closed) {
        caught = link;
      }
      return !closed;
    }

    @Override
    public synchronized void close() {
      closed = true;
      if (caught != null) {
        caught.cut();
      }
    }
  }

  private final class Link {
    private final Socket client;
    private final Socket server = new Socket();
    private volatile @Nullable Trap marked;
    private volatile boolean committing;

    Link(Socket client) {
      this.client = client;
    }

    void connect() {
      try {
        server.connect(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), serverPort.getAsInt()));
        threads.execute(() -> copy(server, client, this::passesAnswer));
        copy(client, server, this::passesRequest);
      } catch (IOException | RejectedExecutionException down) {
        cut();
      }
    }

    private boolean passesRequest(String bytes) {
      Trap set = trap;
      if (set != null && bytes.contains(set.text)) {
        marked = set;
      }
      committing = bytes.contains(COMMIT);
      return true;
    }

    private boolean passesAnswer(String bytes) {
      Trap set = marked;
      return set == null || !(committing || bytes.contains(COMMIT)) || !set.catches(this);
    }

    private void copy(Socket from, Socket to, Predicate<String> passes) {
      try (from;
          to) {
        to.setTcpNoDelay(true);
        byte[] buffer = new byte[65_536];
        for (int size; (size = from.getInputStream().read(buffer)) > 0; ) {
          if (passes.test(new String(buffer, 0, size, ISO_8859_1))) {
            to.getOutputStream().write(buffer, 0, size);
          }
        }
      } catch (IOException broken) {
        // Both ends are closed now, which is how each learns of it.
      }
      links.remove(this);
    }

    void cut() {
      try (client;
          server) {
        links.remove(this);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
