package dev.smartid.hibernate.differential;

import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapKeyColumn;
import jakarta.persistence.MapsId;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.OrderBy;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.SecondaryTable;
import jakarta.persistence.Version;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.DynamicInsert;
import org.hibernate.annotations.NaturalId;

/** A plain JPA model. {@link AnnotatingLoader} makes its smart twins. */
final class Library {
  private Library() {}

  @Entity(name = "Author")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Author {
    @Id Long id;
    String name;

    @Column(unique = true)
    String email;

    @ElementCollection
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<String> aliases = new HashSet<>();

    @OneToOne(mappedBy = "author", cascade = CascadeType.ALL, orphanRemoval = true)
    Profile profile;

    @OneToMany(mappedBy = "author", cascade = CascadeType.ALL, orphanRemoval = true)
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    @OrderBy("id")
    Set<Book> books = new HashSet<>();

    @ManyToMany
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    @OrderBy("id")
    Set<Topic> topics = new HashSet<>();

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @MapKeyColumn(name = "season")
    Map<String, Award> awards = new HashMap<>();
  }

  @Entity(name = "Award")
  @SecondaryTable(name = "Citation")
  @DynamicInsert
  static class Award {
    @Id Long id;
    @NaturalId String code;

    @Column(table = "Citation")
    String citation;
  }

  @Entity(name = "Profile")
  static class Profile {
    @Id Long id;

    @OneToOne(fetch = FetchType.LAZY)
    @MapsId
    Author author;

    String name;
  }

  @Entity(name = "Book")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Book {
    @Id Long id;
    @Version Integer revision;
    String name;

    @ManyToOne(fetch = FetchType.LAZY)
    Author author;

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @JoinColumn(name = "book")
    @OrderColumn(name = "place")
    List<Chapter> chapters = new ArrayList<>();
  }

  @Entity(name = "Chapter")
  static class Chapter {
    @Id @GeneratedValue Long id;
    String name;
  }

  @Entity(name = "Topic")
  @Inheritance(strategy = InheritanceType.JOINED)
  @Cache(usage = CacheConcurrencyStrategy.NONSTRICT_READ_WRITE)
  static class Topic {
    @Id String id;
    String name;
  }

  @Entity(name = "Genre")
  static class Genre extends Topic {
    Integer shelf;
  }

  @Embeddable
  record FollowId(Long author, String topic) implements Serializable {}

  @Entity(name = "Follow")
  static class Follow {
    @EmbeddedId FollowId id;

    @ManyToOne(fetch = FetchType.LAZY)
    @MapsId("author")
    Author author;

    @ManyToOne
    @MapsId("topic")
    Topic topic;

    String name;
  }

  record RatingId(Long book, Integer reader) implements Serializable {}

  @Entity(name = "Rating")
  @IdClass(RatingId.class)
  static class Rating {
    @Id @ManyToOne Book book;
    @Id Integer reader;
    String name;
  }

  @Entity(name = "Review")
  static class Review {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    String name;
    @ManyToOne Book book;
  }
}
