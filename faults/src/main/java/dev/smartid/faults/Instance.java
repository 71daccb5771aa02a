package dev.smartid.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.smartid.faults.app.Application;
import dev.smartid.faults.app.Reply;
import dev.smartid.faults.app.Reply.Result;
import dev.smartid.faults.app.Request;
import dev.smartid.faults.servers.Patience;
import dev.smartid.faults.servers.Sandbox;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** One life of an application process, as its clients see it. */
final class Instance {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Process process;
  private final PrintWriter requests;
  private final Map<String, CompletableFuture<Reply>> open = new ConcurrentHashMap<>();
  private volatile boolean up;

  private Instance(Process process) {
    this.process = process;
    this.requests = new PrintWriter(process.outputWriter(UTF_8), true);
  }

  /** Returns when the application takes requests. */
  static Instance start(Sandbox sandbox, String name, String url) {
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx256m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-classpath",
            System.getProperty("java.class.path"),
            Application.class.getName());
    builder.environment().put(Application.URL_VARIABLE, url);
    Instance instance = new Instance(sandbox.start(name, builder));
    new Thread(instance::readReplies).start();
    Patience.until(name + " to start", () -> instance.up || !instance.process.isAlive());
    if (!instance.up) {
      throw new IllegalStateException(name + " does not start.");
    }
    return instance;
  }

  boolean isUp() {
    return up;
  }

  synchronized CompletableFuture<Reply> send(Request request) {
    if (!up) {
      return CompletableFuture.completedFuture(
          new Reply(request.attempt(), Result.DISCONNECTED, ""));
    }
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    open.put(request.attempt(), reply);
    requests.println(JSON.valueToTree(request).toString());
    return reply.completeOnTimeout(
        new Reply(request.attempt(), Result.UNEXPECTED, "No reply came."),
        Patience.LIMIT.toSeconds(),
        TimeUnit.SECONDS);
  }

  void kill() {
    Sandbox.kill(process);
  }

  private void readReplies() {
    try (BufferedReader replies = process.inputReader(UTF_8)) {
      up = Reply.READY.equals(replies.readLine());
      for (String line = replies.readLine(); line != null; line = replies.readLine()) {
        Reply reply = JSON.readValue(line, Reply.class);
        requireNonNull(open.remove(reply.attempt())).complete(reply);
      }
    } catch (IOException cutShort) {
      // The process has gone, perhaps in the middle of a line.
    } finally {
      giveUp();
    }
  }

  private synchronized void giveUp() {
    up = false;
    open.forEach((attempt, reply) -> reply.complete(new Reply(attempt, Result.IN_DOUBT, "")));
  }
}
