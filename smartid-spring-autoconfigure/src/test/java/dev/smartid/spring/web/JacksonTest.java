package dev.smartid.spring.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.smartid.SmartId;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Ids in a mapper that the application builds itself. */
class JacksonTest {
  @Test
  void anyMapperTakesAnIdForAString() throws IOException {
    ObjectMapper mapper = new ObjectMapper();

    assertThat(mapper.writeValueAsString(SmartId.of("pet", 7))).isEqualTo("\"pet@7\"");
    assertThat(mapper.readValue("\" pet@7\"", SmartId.class)).isEqualTo(SmartId.of("pet", 7));
    assertThat(mapper.readValue("{\"pet@7\":1}", new TypeReference<Map<SmartId, Integer>>() {}))
        .containsOnlyKeys(SmartId.of("pet", 7));
  }

  @Test
  void jackson2FindsItsModule() {
    assertThatThrownBy(
            () -> new ObjectMapper().findAndRegisterModules().readValue("7", SmartId.class))
        .hasMessageContaining("An id must be a string");
  }
}
