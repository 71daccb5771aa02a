package dev.smartid.hibernate.differential;

import dev.smartid.hibernate.differential.Library.Author;
import dev.smartid.hibernate.differential.Library.Award;
import dev.smartid.hibernate.differential.Library.Book;
import dev.smartid.hibernate.differential.Library.Chapter;
import dev.smartid.hibernate.differential.Library.Follow;
import dev.smartid.hibernate.differential.Library.Genre;
import dev.smartid.hibernate.differential.Library.Profile;
import dev.smartid.hibernate.differential.Library.Rating;
import dev.smartid.hibernate.differential.Library.Review;
import dev.smartid.hibernate.differential.Library.Topic;
import jakarta.persistence.EntityManager;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import org.hibernate.Hibernate;

/** What an application sees, as text. Generated ids are left out, as a failure may use some up. */
final class Views {
  static final List<String> QUERIES =
      List.of(
          "select a.id, a.name, a.email, size(a.books) from Author a",
          "select a.id, t.id from Author a left join a.topics t",
          "select a.id, s from Author a join a.aliases s",
          "select a.id, p.name from Author a left join a.profile p",
          "select a.id from Author a where a.books is empty",
          "select b.id, b.name, a.name from Book b left join b.author a",
          "select b.id, c.name from Book b join b.chapters c",
          "select count(*), max(name) from Chapter",
          "select id, name from Topic t where not exists (select 1 from Follow f where f.topic = t)",
          "select id, shelf from Genre",
          "select f.author.id, f.topic.name, f.name from Follow f",
          "select r.book.id, r.reader, r.name from Rating r",
          "select r.name, b.name from Review r left join r.book b",
          "select id, name from Profile",
          "select id, code, citation from Award");

  private Views() {}

  static String query(EntityManager em, String hql, boolean cached) {
    return em
        .createQuery(hql, Object[].class)
        .setHint("org.hibernate.cacheable", cached)
        .getResultList()
        .stream()
        .map(Arrays::toString)
        .sorted()
        .toList()
        .toString();
  }

  /** An entity with all that it cascades to, which this loads. */
  static String of(Object entityOrProxy) {
    Object entity = Hibernate.unproxy(entityOrProxy);
    if (entity instanceof Author author) {
      return line(
          "Author",
          author.id,
          author.name,
          author.email,
          new TreeSet<>(author.aliases),
          of(author.profile),
          all(author.books),
          all(author.topics),
          author.awards.entrySet().stream()
              .map(award -> award.getKey() + of(award.getValue()))
              .sorted()
              .toList());
    } else if (entity instanceof Award award) {
      return line("Award", award.id, award.code, award.citation);
    } else if (entity instanceof Book book) {
      return line(
          "Book",
          book.id,
          book.revision,
          book.name,
          book.author == null ? null : ((Author) Hibernate.unproxy(book.author)).id,
          book.chapters.stream().map(Views::of).toList());
    } else if (entity instanceof Topic topic) {
      return line("Topic", topic.id, topic.name, topic instanceof Genre genre ? genre.shelf : "-");
    } else if (entity instanceof Follow follow) {
      return line("Follow", follow.id, follow.name, of(follow.topic));
    } else if (entity instanceof Rating rating) {
      return line("Rating", rating.reader, rating.name, of(rating.book));
    } else if (entity instanceof Review review) {
      return line("Review", review.name, of(review.book));
    } else if (entity instanceof Profile profile) {
      return profile.name;
    }
    return entity instanceof Chapter chapter ? chapter.name : "null";
  }

  private static List<String> all(Collection<?> entities) {
    return entities.stream().map(Views::of).sorted().toList();
  }

  private static String line(Object... values) {
    return Arrays.toString(values);
  }
}
