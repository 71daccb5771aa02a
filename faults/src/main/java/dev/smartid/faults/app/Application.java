package dev.smartid.faults.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The process. It reads requests and prints replies, a line of JSON each, until its input ends. */
public final class Application {
  /** Holds the JDBC URL, whose password a command line would show to other users. */
  public static final String URL_VARIABLE = "SHOP_URL";

  private Application() {}

  public static void main(String[] arguments) throws IOException {
    ObjectMapper json = new ObjectMapper();
    ExecutorService workers = Executors.newFixedThreadPool(Shop.CONNECTIONS);
    try (Shop shop = Shop.open(requireNonNull(System.getenv(URL_VARIABLE), URL_VARIABLE))) {
      new Copier(shop).start();
      System.out.println(Reply.READY);
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        Request request = json.readValue(line, Request.class);
        workers.execute(
            () -> System.out.println(json.valueToTree(shop.handle(request)).toString()));
      }
    } finally {
      workers.shutdownNow();
    }
  }
}
