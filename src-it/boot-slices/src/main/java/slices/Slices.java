package slices;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class Slices {
  public static void main(String[] arguments) {
    SpringApplication.run(Slices.class, arguments);
  }
}
