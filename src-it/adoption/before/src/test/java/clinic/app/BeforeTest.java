package clinic.app;

import static org.assertj.core.api.Assertions.assertThat;

import clinic.model.Owner;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
class BeforeTest {
  @Autowired Owners owners;

  @Test
  void theApplicationGathersData() {
    Owner bob = new Owner();
    bob.email = "bob@example.com";
    owners.save(bob);

    assertThat(owners.count()).isEqualTo(2);
  }
}
