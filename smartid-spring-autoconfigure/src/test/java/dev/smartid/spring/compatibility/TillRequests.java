package dev.smartid.spring.compatibility;

import dev.smartid.spring.apps.till.Till;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.Client;
import dev.smartid.testing.Scratch;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The requests that a release answered and stored, and their repeats. */
final class TillRequests {
  static final String NAME = "till";
  static final String KEY = "Idempotency-Key";
  private static final String UUID_KEY = "019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f";
  private static final String BODY =
      "{\"amount\":10.00,\"to\":{\"name\":\"Zoë\",\"tags\":[1,null]}}";
  private static final String RESPELT =
      "{ \"to\": {\"tags\": [1, null], \"name\": \"Zoë\"}, \"amount\": 10 }";

  private TillRequests() {}

  static App start(Scratch scratch, String schemaAction, String... more) {
    return new App(
        scratch,
        Till.class,
        Stream.concat(
                Stream.of(
                    App.QUIET,
                    "spring.jpa.hibernate.ddl-auto=" + schemaAction,
                    "smartid.clock=clock",
                    "smartid.idempotency.max-response-size=1KB"),
                Stream.of(more))
            .toArray(String[]::new));
  }

  /** Sends each request, and returns a line for each response. A second call only repeats. */
  static List<String> send(App app) {
    Client ann = app.client().as("ann");
    Client json = ann.with(KEY, UUID_KEY);
    Client form = ann.with(KEY, "form").with("Content-Type", "application/x-www-form-urlencoded");
    Client text = ann.with(KEY, "text").with("Content-Type", "text/plain");
    Client anonymous = app.client().with(KEY, UUID_KEY);
    return List.of(
        line("JSON", json.post("/sales", BODY)),
        line(
            "JSON, respelt",
            ann.with(KEY, UUID_KEY.toUpperCase(Locale.ROOT)).post("/sales", RESPELT)),
        line("JSON, other data", json.post("/sales", "{\"amount\":11}")),
        line("JSON, other caller", json.as("bob").post("/sales", BODY)),
        line("form", form.post("/sales", "a=1&b=Zo%C3%AB")),
        line("form, other data", form.post("/sales", "a=2&b=Zo%C3%AB")),
        line("text", text.post("/sales", "ten")),
        line("text, other data", text.post("/sales", "eleven")),
        line("anonymous", anonymous.post("/sales", BODY)),
        line("anonymous, other API key", anonymous.with("X-API-Key", "other").post("/sales", BODY)),
        line("declined", ann.with(KEY, "declined").post("/sales?status=402", BODY)),
        line("too large to store", ann.with(KEY, "large").post("/sales?copies=100", BODY)));
  }

  /** Leaves out the body of a problem, as its wording may change. */
  private static String line(String request, Client.Answer answer) {
    String type = answer.header("Content-Type");
    String line = request + " = " + answer.status() + " | " + answer.header("Location");
    return type.startsWith("application/problem+json")
        ? line
        : line
            + " | "
            + type
            + " | replayed: "
            + answer.header("Idempotent-Replayed")
            + " | "
            + answer.body();
  }
}
