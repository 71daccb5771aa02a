package dev.smartid.spring.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** A version as JSON, in both generations of Jackson. */
class VersionJsonTest {
  @Test
  void aVersionIsAnObjectWithAMemberForEachAccessor() throws IOException {
    EntityVersion version =
        new EntityVersion(
                SmartId.of("pet", 7),
                2,
                "0a",
                Instant.EPOCH,
                "ann",
                null,
                EntityVersion.Status.LIVE,
                EntityVersion.Kind.CHANGED,
                "{}")
            .withAction(EntityVersion.Action.RESTORED);
    String released =
        """
        {"id":"pet@7","number":2,"change":"0a","at":"1970-01-01T00:00:00Z","actor":"ann","reason":null,"status":"LIVE","kind":"CHANGED","json":"{}"}""";
    String json =
        released.substring(0, released.length() - 1)
            + ",\"action\":\"RESTORED\",\"cursor\":\"0a\"}";
    JsonMapper jackson3 = new JsonMapper();
    ObjectMapper jackson2 =
        new ObjectMapper()
            .registerModule(
                new SimpleModule().addSerializer(Instant.class, ToStringSerializer.instance));

    assertThat(jackson3.writeValueAsString(version)).isEqualTo(json);
    assertThat(jackson2.writeValueAsString(version)).isEqualTo(json);
    assertThat(jackson3.readValue(json, EntityVersion.class).action()).isEqualTo(version.action());
    assertThat(jackson3.readValue(released, EntityVersion.class)).isEqualTo(version);
  }
}
