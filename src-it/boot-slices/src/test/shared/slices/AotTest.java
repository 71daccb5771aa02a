package slices;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.SpringProperties;
import org.springframework.data.history.RevisionMetadata.RevisionType;

/** The whole application, started from the code that AOT processing has generated. */
class AotTest {
  private static ConfigurableApplicationContext context;

  @BeforeAll
  static void start() {
    SpringProperties.setFlag("spring.aot.enabled");
    SpringApplication application = new SpringApplication(Slices.class);
    application.setMainApplicationClass(Slices.class);
    context = application.run("--server.address=127.0.0.1", "--server.port=0");
  }

  @AfterAll
  static void stop() {
    SpringProperties.setProperty("spring.aot.enabled", null);
    if (context != null) {
      context.close();
    }
  }

  @Test
  void theRepositoryHasItsFragments() {
    Notes notes = context.getBean(Notes.class);
    SmartId id = notes.save(new Note()).id;
    assertThat(notes.countByIdNotNull()).isEqualTo(1);

    notes.deleteById(id);
    assertThat(notes.countByIdNotNull()).isZero();
    notes.restore(id);

    assertThat(notes.findRevisions(id))
        .extracting(revision -> revision.getMetadata().getRevisionType())
        .containsExactly(RevisionType.INSERT, RevisionType.DELETE, RevisionType.INSERT);
    assertThat(
            context.containsBean(
                "org.springframework.context.annotation.internalConfigurationAnnotationProcessor"))
        .as("whether configuration classes were parsed at run time")
        .isFalse();
  }

  @Test
  void anIdempotentHandlerReplays() throws Exception {
    HttpRequest.Builder mail =
        request("/notes/note@1/mail")
            .header("Idempotency-Key", "k1")
            .POST(HttpRequest.BodyPublishers.noBody());

    assertThat(send(mail).body()).isEqualTo("\"mail@note@1\"");
    assertThat(send(mail).headers().firstValue("Idempotent-Replayed")).contains("true");
  }

  @Test
  void springDataRestAnswersAMalformedIdWith400() throws Exception {
    assertThat(send(request("/notes/note@none")).statusCode()).isEqualTo(404);
    assertThat(send(request("/notes/nonsense")).statusCode()).isEqualTo(400);
    assertThat(send(request("/notes/nonsense").DELETE()).statusCode()).isEqualTo(400);
  }

  @Test
  void theHintsOfANativeImageNameWhatTheLibraryReflectsOn() throws Exception {
    StringBuilder hints = new StringBuilder();
    try (var files =
        Files.list(
            Path.of(
                getClass()
                    .getResource("/META-INF/native-image/dev.smartid.it/boot-slices")
                    .toURI()))) {
      for (Path file : files.toList()) {
        hints.append(Files.readString(file));
      }
    }

    assertThat(hints).contains("SmartSingleTablePersister", "UpdateCoordinator", "SmartTag");
  }

  private static HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(
        URI.create(
            "http://127.0.0.1:"
                + context.getEnvironment().getProperty("local.server.port")
                + path));
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    return HttpClient.newBuilder()
        .proxy(HttpClient.Builder.NO_PROXY)
        .build()
        .send(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}
