package relay;

import dev.smartid.hibernate.ChangeSet;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.spring.FeedConsumer;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.springframework.stereotype.Component;

/** Keeps a topic with the state of each live entity, under its id. */
@Component
class KafkaRelay {
  private final Producer<String, String> producer;

  KafkaRelay(Producer<String, String> producer) {
    this.producer = producer;
  }

  @FeedConsumer(value = "kafka", fromBeginning = true)
  void relay(ChangeSet changes) {
    AtomicReference<Exception> failure = new AtomicReference<>();
    Callback check = (metadata, e) -> failure.compareAndSet(null, e);
    for (EntityVersion version : changes.versions()) {
      String state = version.status() == EntityVersion.Status.LIVE ? version.json() : null;
      producer.send(new ProducerRecord<>("entities", version.id().toString(), state), check);
    }
    producer.flush(); // the position must not move before Kafka has it all
    if (failure.get() != null) {
      throw new IllegalStateException("Kafka has not taken " + changes.id(), failure.get());
    }
  }
}
