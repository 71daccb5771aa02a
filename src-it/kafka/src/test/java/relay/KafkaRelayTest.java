package relay;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.smartid.SmartId;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.Trash;
import jakarta.persistence.EntityManagerFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

class KafkaRelayTest {
  @Test
  void theTopicGetsEveryChangeInOrderAcrossARestart(@TempDir Path directory) throws IOException {
    try (Broker broker = new Broker(directory);
        KafkaConsumer<String, String> reader =
            new KafkaConsumer<>(
                Map.of("bootstrap.servers", broker.address(), "auto.offset.reset", "earliest"),
                new StringDeserializer(),
                new StringDeserializer())) {
      reader.assign(List.of(new TopicPartition("entities", 0)));
      try (ConfigurableApplicationContext context = start(broker)) {
        EntityManagerFactory factory = context.getBean(EntityManagerFactory.class);
        factory.runInTransaction(
            em -> List.of(product(1, "Tea"), product(2, "Jam")).forEach(em::persist));
        factory.runInTransaction(em -> em.find(Product.class, 1L).name = "Green tea");
        assertEquals(
            List.of(
                "product@1 {\"name\":\"Tea\"}",
                "product@2 {\"name\":\"Jam\"}",
                "product@1 {\"name\":\"Green tea\"}"),
            read(reader, 3));
        awaitPosition(ChangeFeed.of(factory, "kafka"));

        context.stop(); // the relay stops, and the database can still be written
        factory.runInTransaction(em -> em.remove(em.find(Product.class, 1L)));
        context.getBean(Trash.class).restore(SmartId.of("product", 1));
        context.getBean(SmartMaintenance.class).erase(SmartId.of("product", 2));
      }
      try (ConfigurableApplicationContext context = start(broker)) {
        assertEquals(
            List.of("product@1 null", "product@1 {\"name\":\"Green tea\"}", "product@2 null"),
            read(reader, 3));
      }
    }
  }

  private static ConfigurableApplicationContext start(Broker broker) {
    return SpringApplication.run(
        Catalog.class,
        "--kafka.servers=" + broker.address(),
        "--spring.datasource.url=jdbc:h2:mem:catalog;DB_CLOSE_DELAY=-1",
        "--spring.jpa.hibernate.ddl-auto=update");
  }

  private static List<String> read(KafkaConsumer<String, String> reader, int count) {
    List<String> records = new ArrayList<>();
    for (int i = 0; i < 120 && records.size() < count; i++) {
      reader
          .poll(Duration.ofSeconds(1))
          .forEach(each -> records.add(each.key() + " " + each.value()));
    }
    return records;
  }

  /** Or the last change set could rightly be sent again. */
  private static void awaitPosition(ChangeFeed feed) {
    for (int i = 0; i < 1_000 && !feed.lag().isZero(); i++) {
      LockSupport.parkNanos(50_000_000);
    }
  }

  private static Product product(long id, String name) {
    Product product = new Product();
    product.id = id;
    product.name = name;
    return product;
  }
}
