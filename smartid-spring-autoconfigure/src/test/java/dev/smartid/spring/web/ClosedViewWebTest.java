package dev.smartid.spring.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.spring.apps.shop.Shop;
import dev.smartid.spring.testing.App;
import dev.smartid.testing.Scratch;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.core.convert.converter.Converter;

/** The same without open-in-view, on a unit that starts in the background. */
class ClosedViewWebTest extends WebTest {
  static class ShortIds implements Converter<String, SmartId> {
    @Override
    public SmartId convert(String text) {
      return text.isBlank() ? null : SmartId.parse(text.replace("no.", "invoice@"));
    }
  }

  @Override
  protected App start(Scratch empty) {
    return new App(
        empty,
        List.of(Shop.class, ShortIds.class),
        "spring.jpa.open-in-view=false",
        "spring.jpa.bootstrap=async",
        "spring.data.jpa.repositories.bootstrap-mode=deferred");
  }

  @Test
  void theApplicationsOwnConverterWins() {
    assertThat(app.client().get("/echo?id=no.7").body()).contains("invoice@7");
  }
}
