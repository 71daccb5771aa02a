package library;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;

@SpringBootTest
class BeforeTest {
  @Autowired Books books;
  @Autowired JdbcTemplate jdbc;

  @Test
  void enversRecordsTheFirstYears() {
    Book book = books.save(book(1, "Draft"));
    book.title = "Tides";
    book.subjects.add("sea");
    books.save(book);
    books.delete(books.save(book(2, "Withdrawn")));

    assertThat(jdbc.queryForObject("select count(*) from book_aud", Integer.class)).isEqualTo(4);
  }

  private static Book book(long id, String title) {
    Book book = new Book();
    book.id = id;
    book.title = title;
    return book;
  }
}
