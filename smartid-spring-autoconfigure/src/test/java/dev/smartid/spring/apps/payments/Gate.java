package dev.smartid.spring.apps.payments;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Holds requests until a test lets them go on. */
@RestController
class Gate {
  private final Semaphore arrived = new Semaphore(0);
  private final Semaphore released = new Semaphore(0);

  void hold() {
    arrived.release();
    take(released);
  }

  @PostMapping("/gate/await")
  void await() {
    take(arrived);
  }

  @PostMapping("/gate/open")
  void open() {
    released.release();
  }

  private static void take(Semaphore permits) {
    try {
      if (!permits.tryAcquire(80, TimeUnit.SECONDS)) {
        throw new IllegalStateException("Nobody came to the gate.");
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
