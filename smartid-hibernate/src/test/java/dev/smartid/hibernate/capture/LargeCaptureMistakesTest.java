package dev.smartid.hibernate.capture;

import static org.assertj.core.api.Assertions.*;

import dev.smartid.*;
import dev.smartid.annotations.*;
import dev.smartid.hibernate.*;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.capture.Agency.Payment;
import dev.smartid.hibernate.capture.Agency.Refund;
import dev.smartid.testing.*;
import dev.smartid.testing.TableContents;
import jakarta.persistence.*;
import java.time.*;
import java.util.*;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.*;
import org.junit.jupiter.api.*;

/** Makes one mistake in SQL after another, and undoes each. */
class LargeCaptureMistakesTest extends OutsideWriterTest {
  private static final List<String> TABLES =
      List.of(
          "Customer",
          "notes",
          "labels",
          "bag",
          "prefs",
          "route",
          "steps",
          "homes",
          "likes",
          "Passport",
          "Detail",
          "Product",
          "Book",
          "Pet",
          "Bill",
          "Line",
          "Fee",
          "Coupon",
          "Profile",
          "Rating",
          "Payment",
          "Refund",
          "smartid_tag",
          "smartid_tag_link");

  private static final List<String> MISTAKES =
      List.of(
          "update Customer set email = null",
          "update Customer set login = concat(login, 'x')",
          "update Customer set origin = 'x'",
          "update Customer set tier = 'GOLD', revision = revision + 1",
          "update Customer set street = null, city = null",
          "update Customer set story = null",
          "update Customer set mentor_id = 1",
          "update Customer set passport_id = null",
          "update Customer set smartid_trashed = 0",
          "update Customer set smartid_trashed = id + 100 where smartid_trashed = 0",
          "update notes set note = 'x'",
          "update notes set note = null",
          "delete from notes",
          "update labels set label = null",
          "update labels set label = upper(label)",
          "delete from labels",
          "update bag set n = 0",
          "update bag set n = null",
          "update bag set owner_id = 1",
          "update prefs set v = 'z'",
          "update prefs set v = null",
          "update prefs set k = upper(k)",
          "update route set minutes = 0",
          "update route set minutes = null, place = null",
          "update route set pos = pos + 10",
          "delete from route where pos = 1",
          "update steps set step = 'z'",
          "update steps set step = null",
          "update steps set step = null where pos = 1",
          "delete from steps where pos = 0",
          "delete from steps where pos = 1",
          "update homes set city = null",
          "delete from likes",
          "update Passport set code = 'x'",
          "update Customer set passport_id = null;delete from Passport",
          "update Detail set words = 'x'",
          "delete from Detail",
          "update Product set price = 0",
          "update Book set isbn = null",
          "delete from likes;delete from Book;delete from Product",
          "delete from Pet",
          "update Bill set customer_id = 1",
          "update Line set quantity = 0",
          "update Line set bill_id = 1",
          "update Line set bill_id = null",
          "update Line set pos = 0",
          "update Line set pos = null",
          "delete from Line",
          "delete from Line where pos = 0",
          "update Fee set bill_id = null",
          "update Fee set bill_id = 1",
          "delete from Fee",
          "update Coupon set bill_id = null",
          "update Coupon set bill_id = 1",
          "delete from Line;delete from Fee;update Coupon set bill_id = null;delete from Bill",
          "update Profile set lang = 'x'",
          "delete from Profile",
          "update Rating set stars = 0",
          "delete from Rating",
          "update Payment set amount = 0",
          "update Payment set ref = 'x'",
          "delete from Payment",
          "update Refund set amount = 0",
          "update Refund set ref = 'x'",
          "update Refund set requestKey = 'x'",
          "delete from Refund",
          "update smartid_tag set name = 'x'",
          "update smartid_tag_link set link_data = '{}'",
          "delete from smartid_tag_link;delete from smartid_tag",
          "update Bill set customer_id = null;update Customer set mentor_id = null;delete from Detail;delete from notes;delete from labels;delete from bag;delete from prefs;delete from route;delete from steps;delete from homes;delete from likes;delete from Customer");

  @Override
  protected List<Class<?>> entities() {
    return entitiesIn(Agency.class);
  }

  @Override
  protected Map<String, Object> settings() {
    Map<String, Object> settings = new HashMap<>(super.settings());
    settings.put("smartid.tags.enabled", true);
    settings.put("hibernate.cache.use_second_level_cache", "true");
    settings.put("hibernate.cache.region.factory_class", "jcache");
    settings.put("hibernate.cache.region_prefix", "mistakes" + database);
    settings.put("hibernate.javax.cache.missing_cache_strategy", "create");
    return settings;
  }

  @Test
  void theTablesAndTheCachesAreAsBefore() {
    Agency.fill(unit);
    TableContents before = tables();
    Set<String> seen = get(Agency::view);
    for (String mistake : MISTAKES) {
      String actor = "dba " + MISTAKES.indexOf(mistake);
      outsideTransactionBy(actor, mistake.split(";", -1));

      UndoReport report = get(em -> smart(em).history().undo(VersionQuery.all().byActor(actor)));

      assertThat(tables().differencesFrom(before)).as("%s: %s", mistake, report).isEmpty();
      Set<String> again = get(Agency::view);
      assertThat(again).as(mistake).isEqualTo(seen);
    }
    tx(
        em -> {
          assertThat(smart(em).persistOnce(new Payment()).created()).isFalse();
          assertThat(smart(em).persistOnce(new Refund()).created()).isFalse();
        });
  }

  /** An entity that goes to the trash again gets a new mark. */
  private TableContents tables() {
    return new TableContents(
        TableContents.of(scratch, TABLES).rows().stream()
            .map(row -> row.replaceFirst("smartid_trashed=[1-9]\\d*", "trashed"))
            .toList());
  }
}
