package dev.smartid.spring.data;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.spring.apps.atlas.Atlas;
import dev.smartid.spring.apps.atlas.Atlas.Countries;
import dev.smartid.spring.apps.atlas.Atlas.Country;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.AppTest;
import dev.smartid.testing.Scratch;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionTemplate;

/** A repository saves under the keys that it has deleted. */
class ReusedKeyTest extends AppTest {
  @Override
  protected App start(Scratch empty) {
    return new App(empty, List.of(Atlas.class), App.NO_WEB);
  }

  @Test
  void aTableIsEmptiedAndFilledAgain() {
    Countries countries = app.bean(Countries.class);
    countries.saveAll(named("First"));

    countries.deleteAllInBatch();
    countries.saveAll(named("Second"));
    countries.deleteById("fr");
    countries.save(Country.of("fr", "Third"));
    app.bean(TransactionTemplate.class)
        .executeWithoutResult(
            status -> {
              countries.deleteAll();
              countries.saveAll(named("Last"));
            });

    assertThat(countries.findAll())
        .extracting(country -> country.name)
        .containsExactly("Last", "Last");
    assertThat(versions(SmartId.of("country", "fr"))).hasSize(6);
    assertThat(versions(SmartId.of("country", "it"))).hasSize(4);
  }

  private static List<Country> named(String name) {
    return List.of(Country.of("fr", name), Country.of("it", name));
  }
}
