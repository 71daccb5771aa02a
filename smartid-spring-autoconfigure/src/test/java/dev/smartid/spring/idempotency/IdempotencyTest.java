package dev.smartid.spring.idempotency;

import static dev.smartid.spring.testing.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.spring.apps.payments.Payments;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.AppTest;
import dev.smartid.spring.testing.Client;
import dev.smartid.spring.testing.Node;
import dev.smartid.testing.Database;
import dev.smartid.testing.ManualClock;
import dev.smartid.testing.Scratch;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.h2.tools.Server;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

/** The Idempotency-Key header, over HTTP. */
class IdempotencyTest extends AppTest {
  private static final String KEY = "Idempotency-Key";
  private static final String REPLAYED = "Idempotent-Replayed";
  private static final String BODY = "{\"amount\":10}";
  private static final String TENANTS =
      "spring.jpa.properties.hibernate.tenant_identifier_resolver="
          + Payments.Tenants.class.getName();

  private String key;
  private Client client;
  private long before;

  @Override
  protected App start(Scratch empty) {
    return new App(
        empty,
        Payments.class,
        TENANTS,
        App.QUIET,
        "smartid.clock=clock",
        "smartid.idempotency.max-request-size=4KB",
        "smartid.idempotency.max-response-size=2KB");
  }

  @BeforeEach
  void newKey() {
    key = UUID.randomUUID().toString();
    client = app.client().as("ann").with(KEY, key);
    before = app.count("payment");
  }

  @Test
  void aRepeatGetsTheFirstResponseWithoutItsCookies() {
    Client.Answer first =
        client.post("/payments", "{\"amount\":10,\"to\":{\"a\":\"\\u0041\",\"b\":[1,2]}}");
    double replays = replays();

    assertThat(first.status()).isEqualTo(201);
    assertThat(first.header(REPLAYED)).isNull();
    assertThat(first.header("Set-Cookie")).isEqualTo("basket=empty");
    assertThat(first.json())
        .as("the @Version value that was committed")
        .containsEntry("revision", 1);
    for (String spelling :
        List.of(key, '"' + key + '"', key.toUpperCase(Locale.ROOT), '"' + key + "\";a=1")) {
      Client.Answer again =
          client
              .with(KEY, spelling)
              .with("Content-Type", "application/json; charset=UTF-8")
              .post("/payments", "{ \"to\": {\"b\": [1, 2], \"a\": \"A\"}, \"amount\": 10.00 }");

      assertReplays(first, again);
      assertThat(again.header("Set-Cookie")).isNull();
    }
    assertThat(effects()).isOne();
    assertThat(replays()).isEqualTo(replays + 4);
  }

  @Test
  void theSameKeyWithAnotherRequestIsRefused() {
    client.post("/payments", "{\"a\":[1,2],\"b\":0.1}");

    for (String other :
        List.of(
            "{\"a\":[2,1],\"b\":0.1}",
            "{\"a\":[1,2],\"b\":\"0.1\"}",
            "{\"a\":[1,2],\"b\":0.10000000000000000001}",
            "{\"a\":[1,2],\"b\":0.1,\"c\":null}",
            "{\"a\":[1,2],\"b\":0.1} {}",
            "{\"b\":7,\"a\":[1,2],\"b\":0.1}",
            "{\"b\":1e999999999999}",
            "{\"b\":100e2147483647}",
            "[".repeat(3000),
            "{",
            "")) {
      problem(client.post("/payments", other), 422);
    }
    problem(client.post("/payments?dryRun=true", "{\"a\":[1,2],\"b\":0.1}"), 422);
    assertThat(effects()).isOne();
  }

  @Test
  void anyDocumentIsKnownInAnyOrderAndToldFromAnyOther() {
    Random random = new Random(5);
    for (int round = 0; round < 20; round++) {
      long seed = random.nextLong();
      Client own = client.with(KEY, key + round);
      Client.Answer first = own.post("/payments", document(new Random(seed), random, 3));

      assertReplays(first, own.post("/payments", document(new Random(seed), random, 3)));
      problem(own.post("/payments", document(random, random, 3)), 422);
    }
  }

  @Test
  void aKeyBelongsToOneCallerAndOperation() {
    Client anonymous = app.client().with(KEY, key);
    Client.Answer first = client.post("/orders/order@1/pay", BODY);

    assertThat(
            List.of(
                client.post("/orders/order@2/pay", BODY),
                client.as("bob").post("/orders/order@1/pay", BODY),
                client.with("Tenant", "other").post("/orders/order@1/pay", BODY),
                anonymous.post("/orders/order@1/pay", BODY)))
        .allSatisfy(
            other -> {
              assertThat(other.status()).isEqualTo(201);
              assertThat(other.body()).isNotEqualTo(first.body());
            });
    assertReplays(first, client.post("/orders/order%401/pay", BODY));
    assertThat(anonymous.post("/orders/order@1/pay", BODY).header(REPLAYED)).isEqualTo("true");
    problem(anonymous.with("X-API-Key", "another").post("/orders/order@1/pay", BODY), 422);
    assertThat(effects()).isEqualTo(5);
  }

  @Test
  void aUserThatIsAnEntityIsKnownByItsKey() {
    Client seven = app.client().with(KEY, key).with("Token", "7");
    Client.Answer first = seven.post("/payments", BODY);

    assertReplays(first, seven.post("/payments", BODY));
    assertThat(seven.with("Token", "8").post("/payments", BODY).body()).isNotEqualTo(first.body());
    assertThat(effects()).isEqualTo(2);
    assertThat(versions(SmartId.parse((String) first.json().get("id"))))
        .extracting(EntityVersion::actor)
        .containsExactly("7");
  }

  @Test
  void aUserThatNothingIdentifiesCannotUseAKey() {
    Client nameless = app.client().with("Token", "0");
    Client.Answer answer = nameless.with(KEY, key).post("/payments", BODY);

    assertThat(answer.status()).isEqualTo(500);
    assertThat(answer.body()).contains("IdempotencyCaller");
    assertThat(effects()).isZero();
    assertThat(nameless.post("/optional", "").status()).isEqualTo(204);
    assertThat(app.count("smartid_history where actor like '%Object@%'")).isZero();
  }

  @Test
  void aStoredResponseIsNoWayAroundMethodSecurity() {
    assertReplays(client.post("/guarded", ""), client.post("/guarded", ""));

    assertThat(client.as("bob").post("/guarded", "").status()).isEqualTo(403);
    assertThat(app.client().with(KEY, key).post("/guarded", "").status()).isEqualTo(401);
    assertThat(effects()).isOne();
  }

  @Test
  void aPageIsReplayed() {
    Client.Answer first = client.post("/page?view=receipt", "");

    assertThat(first.body()).startsWith("<p>Reçu payment@");
    assertReplays(first, client.post("/page?view=receipt", ""));
    assertThat(effects()).isOne();
  }

  @Test
  void aForwardIsRefused() {
    Client.Answer answer = client.post("/page?view=forward:/thanks", "");

    assertThat(answer.body()).as("status " + answer.status()).contains("cannot forward");
    assertThat(effects()).isZero();
  }

  @Test
  void aServiceIsNotGivenLessIsolationThanItAsksFor() {
    assertThat(client.with("Act", "strictly").post("/payments", BODY).body())
        .contains("Ledger.strictly", "PaymentController.pay", "isolation = SERIALIZABLE");
    assertThat(effects()).isZero();
    assertThat(client.with("Act", "loosely").post("/payments", BODY).status()).isEqualTo(201);
  }

  @Test
  void aKeyMustBeThereAndWellFormed() {
    assertThat(problem(app.client().post("/payments", BODY), 400).get("detail"))
        .asString()
        .contains("missing");
    for (String bad :
        List.of("", " ", "\"\"", "\" \"", "\"open", "\"a\", \"b\"", "a\tb", "k".repeat(256))) {
      problem(client.with(KEY, bad).post("/optional", ""), 400);
    }
    assertThat(effects()).isZero();

    assertThat(client.with(KEY, "k".repeat(255)).post("/optional", "").status()).isEqualTo(204);
    assertReplays(
        client.with(KEY, "a\"b").post("/optional", ""),
        client.with(KEY, "\"a\\\"b\"").post("/optional", ""));
    assertThat(client.with(KEY, "A\"B").post("/optional", "").header(REPLAYED)).isNull();
  }

  @Test
  void withoutAnOptionalKeyEachRequestHasItsEffect() {
    app.client().post("/optional", "");
    app.client().post("/optional", "");

    assertThat(effects()).isEqualTo(2);
  }

  @Test
  void aRepeatInFlightIsRefusedAtOnceAndOtherKeysGoOn() {
    CompletableFuture<Client.Answer> first = hold(client, "hold");

    problem(client.post("/payments", BODY), 409);
    problem(client.post("/payments", "{}"), 409);
    for (int i = 0; i < 8; i++) {
      assertThat(client.with(KEY, key + i).post("/payments", BODY).status()).isEqualTo(201);
    }
    assertThat(first).isNotDone();
    client.post("/gate/open", "");
    assertReplays(first.join(), client.post("/payments", BODY));
    assertThat(effects()).isEqualTo(9);
  }

  @Test
  void racersMakeOnePayment() {
    for (int round = 0; round < 4; round++) {
      Client racer = client.with(KEY, key + round);
      List<Client.Answer> answers = race(racer);

      assertThat(answers).extracting(Client.Answer::status).isSubsetOf(201, 409);
      assertThat(answers)
          .filteredOn(answer -> answer.status() == 201 && answer.header(REPLAYED) == null)
          .hasSize(1);
      assertThat(race(racer)).extracting(answer -> answer.header(REPLAYED)).containsOnly("true");
    }
    assertThat(effects()).isEqualTo(4);
  }

  @Test
  void afterAFailureARetryHasTheOneEffect() {
    assertThat(client.with("Act", "throw").post("/payments", BODY).status()).isEqualTo(500);
    assertThat(client.with("Act", "error page").post("/payments", BODY).status()).isEqualTo(403);
    assertThat(client.with("Status", "503").post("/payments", BODY).status()).isEqualTo(503);
    assertThat(client.with("Status", "429").post("/payments", BODY).status()).isEqualTo(429);
    assertThat(client.with("Act", "catch").with("Status", "402").post("/payments", BODY).status())
        .isEqualTo(402);
    assertThat(client.with("Act", "catch").post("/payments", BODY).status())
        .as("a success that cannot commit")
        .isEqualTo(500);
    assertThat(client.post("/payments", "{").status()).isEqualTo(400);
    assertThat(client.post("/hidden-async", BODY).status()).isEqualTo(500);
    assertThat(effects()).isZero();

    assertReplays(client.post("/payments", BODY), client.post("/payments", BODY));
    assertThat(effects()).isOne();
  }

  @Test
  void aFailedCommitGoesToTheExceptionHandlersAndLeavesNoTraceOfSuccess() {
    Client.Answer answer = client.with("Act", "fail at commit").post("/payments", BODY);

    assertThat(answer.status()).isEqualTo(409);
    assertThat(answer.body()).isEqualTo("Duplicate");
    assertThat(answer.headers().map()).doesNotContainKeys("location", "etag", "set-cookie");
    assertThat(effects()).isZero();
  }

  @Test
  void aRefusalStandsAfterSqlThatAbortsTheTransaction() {
    assertThat(
            client.with("Act", "catch sql").with("Status", "402").post("/payments", BODY).status())
        .isEqualTo(402);
    assertThat(client.post("/payments", BODY).status())
        .isEqualTo(database == Database.POSTGRESQL ? 201 : 402);
    assertThat(effects()).isOne();
  }

  @Test
  void aRefusalThatTheHandlerReturnsIsStored() {
    assertReplays(
        client.with("Status", "402").post("/payments", BODY), client.post("/payments", BODY));
    assertThat(effects()).isOne();
  }

  @Test
  void aFormAndItsRedirectAreReplayed() {
    Client form = client.with("Content-Type", "application/x-www-form-urlencoded");
    Client.Answer first = form.post("/form", "amount=10&note=a+b&_csrf=1");

    assertThat(first.status()).isEqualTo(302);
    assertThat(first.header("Location")).endsWith("?amount=10").doesNotContain("jsessionid");
    assertReplays(first, form.post("/form", "note=a%20b&amount=10&_csrf=2"));
    problem(form.post("/form", "amount=11&note=a+b"), 422);
    assertThat(effects()).isOne();
  }

  @Test
  void anUploadIsKnownByItsPartsAndNotByItsBoundary() {
    Client.Answer first = upload("one", "Zoë", "paid");

    assertThat(first.body()).endsWith(" Zoë paid");
    assertReplays(first, upload("two", "Zoë", "paid"));
    problem(upload("one", "Zoë", "void"), 422);
    problem(upload("one", "Zoe", "paid"), 422);
    assertThat(effects()).isOne();
  }

  @Test
  void theHandlersIsolationHolds() {
    assertThat(client.post("/serializable", "").body())
        .isEqualTo(String.valueOf(Connection.TRANSACTION_SERIALIZABLE));
    assertThat(client.post("/serializable", "").header(REPLAYED)).isEqualTo("true");
  }

  @Test
  void bodiesHaveLimits() {
    problem(client.post("/payments", "{\"a\":\"" + "x".repeat(5000) + "\"}"), 413);
    Client.Answer first = client.with("Act", "large").post("/payments", BODY);
    Client.Answer again = client.post("/payments", BODY);

    assertThat(first.body()).hasSize(3000);
    assertThat(problem(again, 410).get("detail")).asString().contains("201");
    assertThat(again.header("Location")).isEqualTo(first.header("Location"));
    assertThat(effects()).isOne();
  }

  @Test
  void aKeyExpiresAfterADayAndItsRowIsDeleted() {
    ManualClock clock = app.bean(ManualClock.class);
    Client.Answer first = client.post("/payments", BODY);
    client.with(KEY, "never repeated").post("/payments", BODY);

    clock.advance(Duration.ofHours(24).minusMinutes(5));
    assertReplays(first, client.post("/payments", BODY));
    clock.advance(Duration.ofMinutes(10));
    assertThat(race(client))
        .filteredOn(answer -> answer.status() == 201 && answer.header(REPLAYED) == null)
        .hasSize(1);
    assertThat(effects()).isEqualTo(3);
    assertThat(eventually(() -> app.count("smartid_request"), rows -> rows == 1)).isOne();
  }

  @Test
  void aNodeThatIsKilledBeforeOrAfterItsCommitLeavesOneEffect() throws Exception {
    Server h2 = database == Database.H2 ? Server.createTcpServer("-tcpPort", "0").start() : null;
    List<String> arguments =
        new ArrayList<>(
            App.arguments(
                scratch,
                TENANTS,
                "spring.jpa.open-in-view=false",
                "spring.jpa.hibernate.ddl-auto=validate"));
    if (h2 != null) {
      arguments.replaceAll(
          argument ->
              argument.replace("jdbc:h2:", "jdbc:h2:tcp://127.0.0.1:" + h2.getPort() + "/"));
    }
    try (Node node = new Node(Payments.class, 512, arguments)) {
      Client remote = node.client().as("ann");
      CompletableFuture<Client.Answer> uncommitted = hold(remote.with(KEY, key), "hold");
      CompletableFuture<Client.Answer> committed =
          hold(remote.with(KEY, key + 2), "hold after commit");

      problem(client.post("/payments", BODY), 409);
      node.kill();
      assertThatThrownBy(uncommitted::join).hasCauseInstanceOf(IOException.class);
      assertThatThrownBy(committed::join).hasCauseInstanceOf(IOException.class);

      Client.Answer redone =
          eventually(() -> client.post("/payments", BODY), answer -> answer.status() != 409);
      assertThat(redone.status()).isEqualTo(201);
      assertThat(redone.header(REPLAYED)).isNull();
      assertThat(client.with(KEY, key + 2).post("/payments", BODY).header(REPLAYED))
          .isEqualTo("true");
      assertThat(effects()).isEqualTo(2);
    } finally {
      if (h2 != null) {
        h2.stop();
      }
      app.bean(JdbcTemplate.class).execute("delete from smartid_request"); // dated by another clock
    }
  }

  private static CompletableFuture<Client.Answer> hold(Client client, String act) {
    CompletableFuture<Client.Answer> answer =
        client.with("Act", act).start("POST", "/payments", BODY);
    assertThat(client.post("/gate/await", "").status()).isEqualTo(200);
    return answer;
  }

  private static List<Client.Answer> race(Client client) {
    return Stream.generate(() -> client.start("POST", "/payments", BODY)).limit(8).toList().stream()
        .map(CompletableFuture::join)
        .toList();
  }

  /** A JSON object whose content comes from one source, and its order and spelling from another. */
  private static String document(Random content, Random spelling, int depth) {
    List<String> members = new ArrayList<>();
    for (int i = content.nextInt(3); i < 4; i++) {
      String value =
          switch (content.nextInt(depth == 0 ? 2 : 4)) {
            case 0 ->
                content.nextInt() + List.of("", ".0", "e0", ".000E+0").get(spelling.nextInt(4));
            case 1 -> "\"" + content.nextInt() + "\"";
            case 2 -> "[null, " + document(content, spelling, depth - 1) + "]";
            default -> document(content, spelling, depth - 1);
          };
      members.add("\"m" + i + "\":" + " ".repeat(spelling.nextInt(2)) + value);
    }
    Collections.shuffle(members, spelling);
    return "{" + String.join(",", members) + "}";
  }

  private Client.Answer upload(String boundary, String note, String receipt) {
    String body =
        """
        --%1$s
        Content-Disposition: form-data; name="note"

        %2$s
        --%1$s
        Content-Disposition: form-data; name="receipt"; filename="receipt.txt"

        %3$s
        --%1$s--
        """
            .formatted(boundary, note, receipt);
    return client
        .with("Content-Type", "multipart/form-data; boundary=" + boundary)
        .post("/upload", body.replace("\n", "\r\n"));
  }

  private static void assertReplays(Client.Answer first, Client.Answer again) {
    assertThat(first.header(REPLAYED)).isNull();
    assertThat(again.header(REPLAYED)).as(again.body()).isEqualTo("true");
    assertThat(again.status()).isEqualTo(first.status());
    assertThat(again.body()).isEqualTo(first.body());
    for (String name : List.of("Location", "ETag", "Content-Type", "Link", "Cache-Control")) {
      assertThat(again.headers().allValues(name))
          .as(name)
          .isEqualTo(first.headers().allValues(name));
    }
  }

  private long effects() {
    return app.count("payment") - before;
  }

  private double replays() {
    return app.bean(MeterRegistry.class)
        .counter("smartid.replayed", "type", "http-request")
        .count();
  }
}
