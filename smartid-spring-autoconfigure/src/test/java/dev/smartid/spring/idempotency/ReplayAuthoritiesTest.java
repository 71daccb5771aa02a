package dev.smartid.spring.idempotency;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.spring.apps.vault.Vault;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.AppTest;
import dev.smartid.spring.testing.Client;
import dev.smartid.testing.Scratch;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

/** A stored response is replayed only to a caller who still has the authorities of then. */
class ReplayAuthoritiesTest extends AppTest {
  private Client client;

  @Override
  protected App start(Scratch empty) {
    return new App(empty, Vault.class, App.QUIET);
  }

  /** The application has no entities. */
  @Override
  protected void verifyHistory() {}

  @BeforeEach
  void newKey() {
    client = app.client().with("Idempotency-Key", UUID.randomUUID().toString());
  }

  private Client.Answer open(String authorities) {
    return client.with("Authorities", authorities).post("/open", "");
  }

  @Test
  void aCallerWhoHasLostAnAuthorityIsRefusedUntilItIsBack() {
    Client.Answer first = open("ROLE_TELLER,audit");
    assertThat(first.status()).isEqualTo(200);

    for (String fewer : List.of("audit", "ROLE_TELLER", "audit,ROLE_CLERK", "")) {
      Client.Answer refused = open(fewer);
      problem(refused, 403);
      assertThat(refused.body()).doesNotContain(first.body());
    }
    for (String enough :
        List.of("audit,ROLE_TELLER", "ROLE_TELLER,audit,more", "ROLE_MANAGER,audit")) {
      Client.Answer again = open(enough);
      assertThat(again.body()).isEqualTo(first.body());
      assertThat(again.headers().map().keySet())
          .filteredOn(name -> !first.headers().map().containsKey(name))
          .singleElement()
          .asString()
          .isEqualToIgnoringCase("Idempotent-Replayed");
    }
  }

  @Test
  void aResponseThatWasStoredWithoutAuthoritiesIsReplayed() {
    Client.Answer first = open("ROLE_TELLER");
    app.bean(JdbcTemplate.class)
        .update("update smartid_request set headers = ?", "{\"Content-Type\":[\"text/plain\"]}");
    assertThat(open("ROLE_TELLER").body()).isEqualTo(first.body());
  }
}
