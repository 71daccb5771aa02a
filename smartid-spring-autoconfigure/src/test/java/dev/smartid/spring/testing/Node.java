package dev.smartid.spring.testing;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.SpringApplication;

/** An application in a process of its own, which can be killed. */
public final class Node implements AutoCloseable {
  private final Process process;

  public Node(Class<?> main, int heapMegabytes, List<String> arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Xmx" + heapMegabytes + "m",
            main.getName()));
    command.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    process = builder.start();
  }

  /** The body of such an application's main method. It ends when the test's process does. */
  public static void serve(Class<?> application, String[] arguments) throws IOException {
    String port =
        SpringApplication.run(application, arguments)
            .getEnvironment()
            .getProperty("local.server.port");
    System.out.println("port " + port);
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  /** Waits until it has started. */
  public Client client() {
    CompletableFuture<Integer> port = new CompletableFuture<>();
    Thread reader = new Thread(() -> read(port));
    reader.setDaemon(true);
    reader.start();
    return new Client(port.orTimeout(3, TimeUnit.MINUTES).join(), Map.of());
  }

  private void read(CompletableFuture<Integer> port) {
    StringBuilder output = new StringBuilder();
    try (BufferedReader lines = process.inputReader(StandardCharsets.UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        output.append(line).append('\n');
        if (line.startsWith("port ")) {
          port.complete(Integer.valueOf(line.substring("port ".length())));
        }
      }
    } catch (IOException killed) {
      output.append(killed);
    }
    port.completeExceptionally(new IllegalStateException("The node did not start:\n" + output));
  }

  public void kill() {
    process.destroyForcibly().onExit().orTimeout(1, TimeUnit.MINUTES).join();
  }

  @Override
  public void close() {
    kill();
  }
}
