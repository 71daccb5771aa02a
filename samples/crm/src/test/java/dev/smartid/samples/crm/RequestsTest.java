package dev.smartid.samples.crm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Tags;
import dev.smartid.samples.crm.contacts.ContactDetails;
import dev.smartid.samples.crm.contacts.Contacts;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.transaction.support.TransactionTemplate;

/** Statuses, guards and races, which need no browser. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RequestsTest {
  private final RunningCrm crm = new RunningCrm();
  private final Visitor visitor = new Visitor(crm);

  @AfterAll
  void stop() {
    try (crm) {
      crm.assertThatEachRowEqualsItsLastVersion();
    }
  }

  @Test
  void everyLinkLeadsToAPageOrToTheTrash() {
    Map<String, Integer> statuses = visitor.crawl();

    assertThat(statuses).containsEntry("/order@1", 200).containsEntry("/contact@olaf", 410);
    assertThat(statuses).allSatisfy((path, status) -> assertThat(status).as(path).isIn(200, 410));
  }

  @Test
  void theBoxOpensIdsOfEveryForm() {
    assertPage(visitor.get("/open?id=+order@2+"), 200, "Mira Example");
    assertPage(visitor.get("/open?id=email@message@welcome"), 200, "mira@example.org");
    assertPage(visitor.get("/open?id=orderLine@order@1@product@teapot"), 200, "€42.00");
    assertPage(
        visitor.get("/open?id=tagLink@contact@mira@tag@key~7E20account"), 200, "Call on Tuesdays");
    assertPage(visitor.get("/open?id=entityTags@contact@mira"), 200, "Choose tags");
    assertPage(visitor.get("/open?id=contact@olaf"), 410, "Restore");
    assertPage(visitor.get("/open?id=entityTags@contact@olaf"), 410, "Olaf Sample");
  }

  @Test
  void whatNamesNothingGetsAPageThatSaysSo() {
    assertPage(visitor.get("/open?id=mira"), 400, "That is not an id");
    assertPage(visitor.get("/open?id=+"), 400, "A field is missing");
    assertPage(visitor.get("/contacts?page=0"), 400, "does not fit");
    for (String id :
        List.of("contact@nobody", "order@x", "planet@mars", "workitem@1", "journal@workitem@1")) {
      assertPage(visitor.get("/open?id=" + id), 404, "Nothing has that id");
    }
    assertPage(visitor.get("/contact@nobody/history"), 404, "Nothing has that id");
    assertPage(visitor.get("/contact@mira/as-of?local=2001-02-03T04:05"), 200, "did not exist yet");
  }

  @Test
  void aPostWithoutItsTokenChangesNothing() {
    assertPage(visitor.postWithoutToken("/contact@amir/delete"), 403, "another site");
    assertThat(crm.versionsOf("contact@amir")).isEqualTo(1);
  }

  @Test
  void anotherHostNameIsRefused() throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), crm.port())) {
      socket.setSoTimeout(90_000);
      socket
          .getOutputStream()
          .write(
              "GET /contacts HTTP/1.1\r\nHost: example.org\r\n\r\n"
                  .getBytes(StandardCharsets.US_ASCII));
      assertThat(
              new BufferedReader(
                      new InputStreamReader(socket.getInputStream(), StandardCharsets.US_ASCII))
                  .readLine())
          .contains(" 400");
    }
  }

  @Test
  void racingFormsMakeOneOrderOneLineAndOnePayment() {
    List<HttpResponse<String>> placed =
        visitor.race(4, "/orders", "customer=contact@clara", "requestId=" + UUID.randomUUID());
    String order = placed.get(0).uri().getPath();
    assertThat(placed).extracting(page -> page.uri().getPath()).containsOnly(order);

    assertThat(visitor.race(4, order + "/lines", "product=product@cups", "quantity=2"))
        .extracting(HttpResponse::statusCode)
        .containsOnly(200);
    assertThat(visitor.race(4, order + "/payments", "instalment=1", "amount=7.77"))
        .extracting(HttpResponse::statusCode)
        .containsOnly(200);

    assertThat(crm.count("payment where amount = 7.77")).isEqualTo(1);
    assertPage(visitor.get(order), 200, "€30.03");
    assertPage(
        visitor.post(order + "/payments", "instalment=1", "amount=8"), 422, "another amount");
    assertPage(
        visitor.post(order + "/payments", "instalment=2", "amount=-1"),
        400,
        "The amount must be greater than 0");
    assertPage(visitor.post(order + "/delete"), 409, "cannot be deleted");
  }

  @Test
  void anOrderTakesItsLinesToTheTrashAndBringsBackOnlyThose() {
    visitor.post("/orderLine@order@3@product@teapot/delete");
    assertPage(visitor.post("/order@3/delete"), 200, "Green tea, 250 g on Order 3");
    assertPage(
        visitor.post("/orderLine@order@3@product@teapot/restore"), 409, "restore that first");

    assertPage(visitor.post("/order@3/restore"), 200, "€66.00");
    assertThat(visitor.get("/orderLine@order@3@product@teapot").statusCode()).isEqualTo(410);
    Instant placed = crm.bean(History.class).versions(SmartId.parse("order@3")).get(0).at();
    assertPage(visitor.get("/order@3/as-of?time=" + placed), 200, "1 × Cast-iron teapot");
    assertPage(
        visitor.post("/order@3/lines", "product=product@teapot", "quantity=2"), 200, "€150.00");
  }

  @Test
  void anEmailAddressBelongsToOneContact() {
    String item = visitor.post("/contacts").uri().getPath();
    assertPage(save(item, "Twin", "no address"), 422, "must be a well-formed email address");
    assertPage(save(item, " ", "twin@example.org"), 422, "must not be blank");
    assertPage(save(item, "Twin", "Mira@example.org"), 409, "belongs to another contact");
    assertPage(save(item, "Twin", "olaf@example.org"), 409, "kept by a contact in the trash");

    visitor.post("/contact@diego/delete");
    assertPage(save(item, "Twin", "diego@example.org"), 200, "The contact is saved");
    assertPage(visitor.post("/contact@diego/restore"), 409, "has taken its e-mail address");
  }

  @Test
  void aFormThatIsSentTwiceSavesOnce() {
    String item = visitor.post("/contacts").uri().getPath();
    assertThat(visitor.race(3, item, "round=0", "name=Once", "email=once@example.org"))
        .allSatisfy(page -> assertPage(page, 200, "once@example.org"));
    assertThat(crm.count("contact where name = 'Once'")).isEqualTo(1);
    assertPage(save(item, "Twice", "once@example.org"), 409, "That edit is over");
  }

  @Test
  void aStaleFormStaysStaleWhenItIsSentAgain() {
    String item = visitor.post("/contact@hana/edit").uri().getPath();
    crm.bean(TransactionTemplate.class)
        .executeWithoutResult(
            status ->
                crm.bean(Contacts.class)
                    .getReferenceById(SmartId.parse("contact@hana"))
                    .update(
                        new ContactDetails("Hana Renamed", "hana@example.org", null, null, null)));

    assertPage(
        save(item, "Hana Specimen", "hana@example.org"), 409, "changed while you were editing");
    assertPage(
        save(item, "Hana Specimen", "hana@example.org"), 409, "changed while you were editing");
    assertThat(crm.versionsOf("contact@hana")).isEqualTo(2);
  }

  @Test
  void settingAllTagsAtOnceKeepsTheNotesOfThoseThatStay() {
    HttpResponse<String> page =
        visitor.post("/entityTags@contact@amir", "tag=tag@supplier", "tag=tag@newsletter");
    assertPage(page, 200, "two harvests a year");
    assertThat(crm.bean(Tags.class).of(SmartId.parse("contact@amir")))
        .extracting(link -> link.tag().name())
        .containsExactly("Newsletter", "Supplier");
  }

  private HttpResponse<String> save(String item, String name, String email) {
    return visitor.post(item, "round=0", "name=" + name, "email=" + email);
  }

  private static void assertPage(HttpResponse<String> page, int status, String text) {
    assertThat(page.statusCode()).as("the status of %s", page.uri()).isEqualTo(status);
    assertThat(page.body()).contains(text, "Skip to the content");
  }
}
