package dev.smartid.hibernate.relations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Tags;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A tag's name must have something to see. */
class InvisibleTagNameTest extends DatabaseTest {
  private static final String ZERO_WIDTH_SPACE = Character.toString(0x200B);

  @Entity(name = "Photo")
  @SmartEntity
  static class Photo {
    @Id Long id = 1L;
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.tags.enabled", true);
  }

  @Test
  void aNameOfOnlyInvisibleCharactersIsRefused() {
    SmartId photo = save(new Photo());
    for (int invisible :
        List.of(
            0xAD, 0x34F, 0x115F, 0x180E, 0x200B, 0x200D, 0x202E, 0x2060, 0x2800, 0x3164, 0xFE0F,
            0xFEFF, 0xFFA0, 0xE0041, 0xE0100)) {
      String name = Character.toString(invisible) + " " + ZERO_WIDTH_SPACE;
      tx(
          em -> {
            Tags tags = smart(em).tags();
            for (Runnable call :
                List.<Runnable>of(
                    () -> tags.define(name),
                    () -> tags.add(photo, name),
                    () -> tags.set(photo, List.of("fine", name)))) {
              assertThat(causeOf(InvalidSmartIdException.class, call))
                  .hasMessageContaining("only invisible characters");
            }
          });
    }
    assertThat(unit.count("smartid_tag")).isZero();
  }

  @Test
  void invisibleCharactersBesideVisibleOnesStayInTheKey() {
    String heart = new String(new int[] {0x2764, 0xFE0F}, 0, 2);
    for (String name : List.of(heart, "a" + ZERO_WIDTH_SPACE + "b")) {
      assertThat(get(em -> smart(em).tags().define(name)).id()).isEqualTo(SmartId.of("tag", name));
    }
  }

  @Test
  void aStoredTagWithSuchANameCanBeReadAndRemoved() {
    SmartId photo = save(new Photo());
    SmartId tag = SmartId.of("tag", ZERO_WIDTH_SPACE);
    tx(
        em -> {
          em.createNativeQuery("insert into smartid_tag (id, name) values (?, ?)")
              .setParameter(1, tag.toString())
              .setParameter(2, ZERO_WIDTH_SPACE)
              .executeUpdate();
          em.createNativeQuery(
                  "insert into smartid_tag_link (id, tag_id, entity_key, link_data) values (?, ?, '1', '{}')")
              .setParameter(1, photo.link("tagLink", tag).toString())
              .setParameter(2, tag.toString())
              .executeUpdate();
        });
    tx(
        em -> {
          Tags tags = smart(em).tags();
          assertThat(tags.of(photo))
              .map(link -> link.tag().name())
              .containsExactly(ZERO_WIDTH_SPACE);
          assertThat(tags.taggedWith(ZERO_WIDTH_SPACE)).containsExactly(photo);
          tags.remove(photo, ZERO_WIDTH_SPACE);
          em.remove(tags.tag(ZERO_WIDTH_SPACE).orElseThrow());
        });
    assertThat(isTrashed(tag)).isTrue();
    assertThat(isTrashed(photo.link("tagLink", tag))).isTrue();
  }
}
