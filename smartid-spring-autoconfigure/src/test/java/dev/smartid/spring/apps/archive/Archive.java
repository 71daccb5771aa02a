package dev.smartid.spring.apps.archive;

import dev.smartid.spring.Idempotent;
import dev.smartid.spring.testing.Node;
import dev.smartid.spring.testing.SignIn;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Takes and returns large bodies, and needs little memory for them. It runs as its own process. */
@SpringBootApplication
@Import(SignIn.class)
@RestController
public class Archive {
  private final JdbcTemplate jdbc;

  Archive(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  public static void main(String[] arguments) throws IOException {
    Node.serve(Archive.class, arguments);
  }

  @PostMapping("/checksum")
  @Idempotent(required = false)
  String checksum(InputStream body) throws IOException {
    CheckedInputStream checked = new CheckedInputStream(body, new CRC32());
    checked.transferTo(OutputStream.nullOutputStream());
    return String.valueOf(checked.getChecksum().getValue());
  }

  @PostMapping("/report")
  @Idempotent(required = false)
  void report(@RequestParam int length, HttpServletResponse response) throws IOException {
    response.getWriter().print("x".repeat(length));
  }

  @GetMapping("/fingerprints")
  List<String> fingerprints() {
    return jdbc.queryForList("select fingerprint from smartid_request", String.class);
  }
}
