package dev.smartid.spring.apps.dice;

import dev.smartid.spring.Idempotent;
import dev.smartid.spring.testing.SignIn;
import java.util.UUID;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Import;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** An application that uses nothing of the library but the header. */
@SpringBootApplication
@Import(SignIn.class)
@RestController
public class Dice {
  @PostMapping("/roll")
  @Idempotent
  String roll() {
    return UUID.randomUUID().toString();
  }
}
