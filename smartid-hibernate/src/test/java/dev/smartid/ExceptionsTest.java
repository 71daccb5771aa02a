package dev.smartid;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ExceptionsTest {
  @Test
  void aTrashedEntityComesWithTheWayOut() {
    TrashedException e = new TrashedException(SmartId.of("contact", 7));
    assertThat(e)
        .hasMessage("contact@7 is in the trash. Call trash().restore(id) before changing it.");
    assertThat(e.id()).hasToString("contact@7");
  }

  @Test
  void aRefusedMappingHasALineForEachFault() {
    MappingRefusedException e = new MappingRefusedException(List.of("Email: one.", "Tag: two."));
    assertThat(e.getMessage().lines())
        .containsExactly(
            "SmartId cannot start with this mapping:", " - Email: one.", " - Tag: two.");
    assertThat(e.faults()).containsExactly("Email: one.", "Tag: two.");
  }
}
