package dev.smartid.spring.idempotency;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.spring.apps.archive.Archive;
import dev.smartid.spring.testing.Client;
import dev.smartid.spring.testing.Node;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Large requests and responses under a heap of 160 MB. No large body reaches the database. */
class LargeBodiesTest {
  private static final String KEY = "Idempotency-Key";
  private static final String REPLAYED = "Idempotent-Replayed";
  private static final int MB = 1 << 20;

  private static Node node;
  private static Client withoutKey;
  private Client client;

  @BeforeAll
  static void start() throws IOException {
    node =
        new Node(
            Archive.class,
            160,
            List.of(
                "--spring.datasource.url=jdbc:h2:mem:archive",
                "--smartid.idempotency.max-request-size=100MB"));
    withoutKey = node.client().as("ann");
  }

  @AfterAll
  static void stop() {
    node.close();
  }

  @BeforeEach
  void newKey() {
    client = withoutKey.with(KEY, UUID.randomUUID().toString());
  }

  @Test
  void aJsonObjectWithAMillionMembersIsAnswered() {
    assertAnswered(client, "{" + members(IntStream.range(0, 1_150_000)) + "}");
  }

  @Test
  void manyObjectsThatAreOpenAtOnceAreAnswered() {
    String level = "{" + members(IntStream.range(0, 2_000)) + ",\"next\":";

    assertAnswered(client, level.repeat(600) + "null" + "}".repeat(600));
  }

  @Test
  void aLongJsonStringIsAnswered() {
    assertAnswered(client, "{\"text\":\"ž" + "x".repeat(18 * MB) + "\"}");
  }

  @Test
  void aBodyThatIsNotJsonIsAnswered() {
    Client binary = client.with("Content-Type", "application/octet-stream");
    String body = "x".repeat(100 * MB);

    assertAnswered(binary, body);
    assertThat(binary.post("/checksum", body.substring(1) + "y").status()).isEqualTo(422);
  }

  @Test
  void aLargeResponseIsSent() {
    String path = "/report?length=" + 50 * MB;

    assertThat(withoutKey.post(path, "").body().length()).isEqualTo(50 * MB);
    assertThat(client.post(path, "").body().length()).isEqualTo(50 * MB);
    assertThat(client.post(path, "").status()).isEqualTo(410);
  }

  @Test
  void aLargeDocumentIsRecognisedInAnyOrderAndHasTheFingerprintOfEarlierReleases() {
    Client pinned = withoutKey.with(KEY, "pinned");
    String up = members(IntStream.range(0, 60_000));
    String down = members(IntStream.range(0, 60_000).map(i -> 59_999 - i));
    String text = "\"ž\":\"" + "é\\udc00".repeat(50_000) + "\"";
    assertAnswered(pinned, "{%s,\"inner\":[{%s}],%s}".formatted(up, up, text));

    assertThat(withoutKey.get("/fingerprints").body())
        .contains("df6295edbbf54604558551d1fb42fbadf15586ce81c8351f3bf3b67276c8a5a4");
    assertThat(
            pinned
                .post("/checksum", "{%s,\"inner\":[{%s}],%s}".formatted(text, down, down))
                .header(REPLAYED))
        .isEqualTo("true");
    assertThat(
            pinned.post("/checksum", "{%s,\"inner\":[{%s.5}],%s}".formatted(up, up, text)).status())
        .isEqualTo(422);
  }

  @Test
  void theOrderOfALargeObjectMattersIfANameRepeats() {
    String others = members(IntStream.range(0, 60_000));
    String body = "{\"twice\":1," + others + ",\"twice\":2}";
    assertAnswered(client, body);

    assertThat(client.post("/checksum", body).header(REPLAYED)).isEqualTo("true");
    assertThat(client.post("/checksum", "{\"twice\":2," + others + ",\"twice\":1}").status())
        .isEqualTo(422);
  }

  private static String members(IntStream numbers) {
    return numbers.mapToObj(i -> "\"" + Integer.toString(i, 36) + "\":0").collect(joining(","));
  }

  private static void assertAnswered(Client client, String body) {
    CRC32 checksum = new CRC32();
    checksum.update(body.getBytes(StandardCharsets.UTF_8));

    assertThat(client.post("/checksum", body).body())
        .isEqualTo(String.valueOf(checksum.getValue()));
  }
}
