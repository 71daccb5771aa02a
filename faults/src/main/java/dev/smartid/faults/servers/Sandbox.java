package dev.smartid.faults.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A temporary directory, and the processes that were started in it. All go when it is closed or the
 * JVM exits. It never signals another process.
 */
public final class Sandbox implements AutoCloseable {
  static final String LOOPBACK = "127.0.0.1";

  private static final boolean ROOT = new UnixSystem().getUid() == 0;
  private static final int NOBODY = 65534;
  private static final int KILLED = 128 + 9;
  private static final int LOG_LINES = 25;

  private final Path directory = Files.createTempDirectory("smartid-faults");
  private final Map<String, Process> processes = new LinkedHashMap<>();
  private final Set<Integer> ports = new HashSet<>();
  private boolean closed;

  private Sandbox() throws IOException {}

  public static Sandbox create() throws IOException {
    Sandbox sandbox = new Sandbox();
    Runtime.getRuntime().addShutdownHook(new Thread(sandbox::close));
    if (ROOT) {
      Files.setAttribute(sandbox.directory, "unix:uid", NOBODY);
    }
    return sandbox;
  }

  Path path(String name) {
    return directory.resolve(name);
  }

  Path write(String name, String text) throws IOException {
    Path file = Files.writeString(path(name), text);
    if (ROOT) {
      Files.setAttribute(file, "unix:uid", NOBODY);
    }
    return file;
  }

  /**
   * A port below those that Linux gives to clients, so that none takes it while its server is down.
   */
  int freePort() throws IOException {
    for (int tries = 0; tries < 1000; tries++) {
      int port = ThreadLocalRandom.current().nextInt(20_000, 32_000);
      if (ports.add(port) && isFree(port)) {
        return port;
      }
    }
    throw new BindException("Found no free port between 20000 and 32000.");
  }

  private static boolean isFree(int port) throws IOException {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (BindException e) {
      return false;
    }
  }

  /** Starts a program with its errors in a log of the given name. */
  public synchronized Process start(String name, ProcessBuilder builder) {
    if (closed) {
      throw new IllegalStateException("The trial is over.");
    }
    try {
      Process process = builder.redirectError(log(name)).start();
      processes.put(name, process);
      return process;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Starts a server's program, never as root. The kernel kills it when the calling thread ends,
   * even by SIGKILL.
   */
  Process startServer(String name, List<String> command) {
    List<String> line =
        new ArrayList<>(List.of(Programs.find("setpriv", "util-linux"), "--pdeathsig=KILL"));
    if (ROOT) {
      line.addAll(List.of("--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
    }
    line.addAll(command);
    ProcessBuilder builder =
        new ProcessBuilder(line).directory(directory.toFile()).redirectOutput(log(name));
    builder
        .environment()
        .keySet()
        .retainAll(Set.of("PATH")); // other variables can name another server's port or files
    builder.environment().put("TMPDIR", directory.toString());
    return start(name, builder);
  }

  /** Runs a server's program to its end. */
  void run(String name, List<String> command) {
    Process process = startServer(name, command);
    Patience.until(name + " to end", () -> !process.isAlive());
    if (process.exitValue() != 0) {
      throw new IllegalStateException(name + " failed.");
    }
  }

  /** Sends SIGKILL to a process and its descendants, and fails unless that is what ended it. */
  public static void kill(Process process) {
    killTree(process);
    Patience.until("a killed process to end", () -> !process.isAlive());
    if (process.exitValue() != KILLED) {
      throw new IllegalStateException(
          "A process had ended by itself, with status " + process.exitValue() + ".");
    }
  }

  /** The end of each log. */
  public synchronized String logs() throws IOException {
    StringBuilder text = new StringBuilder();
    for (String name : processes.keySet()) {
      List<String> lines =
          new String(Files.readAllBytes(path(name + ".log")), UTF_8).lines().toList();
      text.append("--- ").append(name).append('\n');
      lines.stream()
          .skip(Math.max(0, lines.size() - LOG_LINES))
          .forEach(line -> text.append(line).append('\n'));
    }
    return text.toString();
  }

  /** Asks first, as only a PostgreSQL that shuts down frees its shared memory. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    processes.values().forEach(Process::destroy);
    for (Process process : processes.values()) {
      if (process.onExit().completeOnTimeout(process, 20, TimeUnit.SECONDS).join().isAlive()) {
        killTree(process);
        Patience.until("a killed process to end", () -> !process.isAlive());
      }
    }
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void killTree(Process process) {
    List<ProcessHandle> descendants = process.descendants().toList();
    process
        .toHandle()
        .destroyForcibly(); // unlike the process's own method, this leaves its output to be read
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  private Redirect log(String name) {
    return Redirect.appendTo(path(name + ".log").toFile());
  }
}
