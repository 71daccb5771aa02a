package dev.smartid.samples.quickstart;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

@OnEveryDatabase
class QuickstartTest {
  private static final Pattern RANDOM_KEY = Pattern.compile("[0-9a-f]{32}");
  private static final String STORY =
      """
      Ann creates a message, its e-mail, and a task that refers to the message
        message@%1$s
        email@message@%1$s
        task@%2$s
      Ann edits the subject
        a report today:     Lunch at noon? has 1 task
        as of before that:  Lunch? has 1 task
      Bob deletes the message
        message:            not found
        its e-mail:         not found
        the task refers to: Lunch at noon?
      The message's history
        1  LIVE     ann  {"subject":"Lunch?"}
        2  LIVE     ann  {"subject":"Lunch at noon?"}
        3  TRASHED  bob  {"subject":"Lunch at noon?"}
      Ann restores the message
        message:            Lunch at noon?
        its e-mail:         bob@example.com
        the task refers to: Lunch at noon?
      A faulty job cancels the message's tasks with a bulk update
      Bob gives the task to Carol
        the task:           cancelled, assigned to carol
      Ann undoes the job's last transaction, and Bob's edit stays
        the task:           open, assigned to carol
      """;

  @Parameter Database database;

  @Test
  void itTellsTheSameStoryTwiceAndLeavesOtherDataAlone() throws SQLException {
    try (Scratch scratch = database.createScratch()) {
      String url =
          database == Database.H2 ? scratch.url() + ";USER=" + scratch.user() : scratch.url();
      try (Connection connection = DriverManager.getConnection(url);
          Statement sql = connection.createStatement()) {
        sql.execute("create table Message (id integer primary key)");
        sql.execute("insert into Message values (7)");

        assertTellsTheStory(url);
        assertTellsTheStory(url);

        assertThat(onlyValue(sql, "select * from Message")).isEqualTo(7);
        assertThat(onlyValue(sql, "select count(*) from quickstart_message")).isEqualTo(2);
      }
    }
  }

  private static void assertTellsTheStory(String url) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new Quickstart(new PrintStream(bytes, true, UTF_8)).run(url);

    String output = bytes.toString(UTF_8);
    List<String> keys =
        RANDOM_KEY.matcher(output).results().map(MatchResult::group).distinct().toList();
    assertThat(keys).as(output).hasSize(2);
    assertThat(output).isEqualToNormalizingNewlines(STORY.formatted(keys.get(0), keys.get(1)));
  }

  private static int onlyValue(Statement sql, String query) throws SQLException {
    try (ResultSet rows = sql.executeQuery(query)) {
      assertThat(rows.getMetaData().getColumnCount()).isEqualTo(1);
      assertThat(rows.next()).isTrue();
      return rows.getInt(1);
    }
  }
}
