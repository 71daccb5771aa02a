package relay;

import java.io.IOException;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;

/** A Kafka broker in this JVM, which is its own controller and listens only on loopback. */
final class Broker implements AutoCloseable {
  private final String address = freeAddress();
  private final KafkaRaftServer server;

  Broker(Path directory) throws IOException {
    String controller = freeAddress();
    Properties settings = new Properties();
    settings.setProperty("process.roles", "broker,controller");
    settings.setProperty("node.id", "1");
    settings.setProperty("listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller);
    settings.setProperty("controller.listener.names", "CONTROLLER");
    settings.setProperty("controller.quorum.voters", "1@" + controller);
    settings.setProperty("log.dirs", directory.resolve("logs").toString());
    settings.setProperty("log.cleaner.dedupe.buffer.size", "2097152");
    Path file = directory.resolve("server.properties");
    try (Writer out = Files.newBufferedWriter(file)) {
      settings.store(out, null);
    }
    StorageTool.execute(
        new String[] {"format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + file},
        System.out);
    server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
    server.startup();
  }

  String address() {
    return address;
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }

  private static String freeAddress() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      return "127.0.0.1:" + socket.getLocalPort();
    }
  }
}
