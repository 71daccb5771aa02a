package dev.smartid.hibernate.ids;

import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static dev.smartid.hibernate.EntityVersion.Status.TRASHED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToOne;
import jakarta.persistence.PrePersist;
import jakarta.persistence.Version;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Children whose id contains their parent's. */
class ComposedIdTest extends DatabaseTest {
  @Entity(name = "Message")
  @SmartEntity
  static class Message {
    @Id @GeneratedSmartId SmartId id;
  }

  @Entity(name = "Contact")
  @SmartEntity
  static class Contact {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    Long id;

    String name;
  }

  @Entity(name = "Email")
  @SmartEntity
  static class Email {
    @Id
    @ComposedId(
        parent = "message",
        via = {})
    SmartId id;

    String address;
    @ManyToOne Message inReplyTo;

    @Column(updatable = false)
    String opened;

    @PrePersist
    void open() {
      opened = "for " + address;
    }
  }

  @Entity(name = "Note")
  @SmartEntity
  static class Note {
    @Id
    @ComposedId(parent = {"contact", "email"})
    SmartId id;
  }

  @Entity(name = "Profile")
  @SmartEntity
  static class Profile {
    @Id
    @ComposedId(parent = "contact")
    SmartId id;

    @OneToOne(optional = false, fetch = FetchType.LAZY, cascade = CascadeType.PERSIST)
    Contact contact;

    @Version int lockNumber;
  }

  private static Email email(String address) {
    Email email = new Email();
    email.address = address;
    return email;
  }

  private static Note note(String id) {
    Note note = new Note();
    note.id = SmartId.parse(id);
    return note;
  }

  private SmartId attach(Object parent, Object child) {
    return get(em -> smart(em).idOf(smart(em).attach(parent, child)));
  }

  @Test
  void attachDerivesTheIdAndChildFindsIt() {
    Message message = new Message();
    tx(
        em -> {
          em.persist(message);
          Email email = email("a@x.org");
          assertThat(smart(em).attach(message, email)).isSameAs(email);
          assertThat(smart(em).attach(email, new Note()).id)
              .hasToString("note@email@" + message.id);
          assertThat(email.inReplyTo).isNull();
        });
    tx(
        em -> {
          assertThat(smart(em).child(message, Email.class).orElseThrow().address)
              .isEqualTo("a@x.org");
          assertThat(smart(em).child(message.id.child("email"), Note.class)).isPresent();
          assertThat(smart(em).child(SmartId.of("message", "other"), Email.class)).isEmpty();
        });
  }

  @Test
  void theIdComesFromTheToOneEvenOfANewParent() {
    Profile profile = new Profile();
    profile.contact = new Contact();
    assertThat(save(profile)).hasToString("profile@contact@" + profile.contact.id);
  }

  @Test
  void attachAndAnAssignedIdFillTheToOne() {
    SmartId first = save(new Contact());
    SmartId second = save(new Contact());
    attach(first, new Profile());
    Profile assigned = new Profile();
    assigned.id = second.child("profile");
    tx(em -> em.merge(assigned));
    assertThat(
            query(
                "select 'contact@' || cast(contact.id as String) from Profile order by contact.id"))
        .isEqualTo(List.of(first.toString(), second.toString()));
  }

  @Test
  void aChildNeedsALiveParentOfADeclaredType() {
    SmartId message = save(new Message());
    SmartId trashed = save(new Contact());
    remove(trashed);

    assertThat(failure(InvalidSmartIdException.class, em -> em.persist(new Note())))
        .hasMessageContaining("attach");
    assertThat(failure(InvalidSmartIdException.class, em -> smart(em).attach(message, new Note())))
        .hasMessageContaining("contact or email");
    failure(InvalidSmartIdException.class, em -> em.persist(note("note@" + message)));
    failure(InvalidSmartIdException.class, em -> em.persist(note("note@7")));
    failure(InvalidSmartIdException.class, em -> smart(em).attach(message, new Message()));
    assertThat(failure(UnknownIdException.class, em -> em.persist(note("note@contact@99999"))).id())
        .hasToString("contact@99999");
    failure(
        UnknownIdException.class, em -> smart(em).attach(SmartId.of("contact", 99999), new Note()));
    assertThat(failure(TrashedException.class, em -> em.persist(note("note@" + trashed))).id())
        .isEqualTo(trashed);
    assertThat(failure(TrashedException.class, em -> smart(em).attach(trashed, new Note())).id())
        .isEqualTo(trashed);
    failure(
        TrashedException.class,
        em -> {
          em.remove(em.find(Message.class, message));
          smart(em).attach(message, email("late"));
        });
    assertThat(unit.count("Note") + unit.count("Email")).isZero();
  }

  @Test
  void theToOneCannotContradictTheId() {
    Contact other = new Contact();
    SmartId parent = save(new Contact(), other);
    Profile wrong = new Profile();
    failure(
        InvalidSmartIdException.class,
        em -> {
          wrong.contact = em.find(Contact.class, other.id);
          smart(em).attach(parent, wrong);
        });
    SmartId id = attach(parent, new Profile());
    assertThat(
            failure(
                InvalidSmartIdException.class,
                em -> em.find(Profile.class, id).contact = em.find(Contact.class, other.id)))
        .hasMessageContaining("Profile.contact");
  }

  @Test
  void aParentHasOneLiveChildOfAType() {
    SmartId message = save(new Message());
    attach(message, email("first"));
    assertThat(failure(SmartIdException.class, em -> smart(em).attach(message, email("second"))))
        .hasMessageContaining("already exists");
  }

  @Test
  void childrenGoAndReturnWithTheirParent() {
    SmartId message = save(new Message());
    SmartId email = attach(message, email("a@x.org"));
    SmartId note = attach(email, new Note());
    remove(message);

    for (SmartId child : List.of(email, note)) {
      assertThat(
              failure(RestoreConflictException.class, em -> smart(em).trash().restore(child))
                  .blocker())
          .isEqualTo(message);
    }
    restore(message);
    assertThat(statuses(email)).containsExactly(LIVE, TRASHED, LIVE);
    assertThat(statuses(note)).containsExactly(LIVE, TRASHED, LIVE);
  }

  @Test
  void aChildTrashedEarlierWaitsForItsParent() {
    SmartId message = save(new Message());
    SmartId email = attach(message, email("a@x.org"));
    remove(email);
    remove(message);
    assertThat(
            failure(RestoreConflictException.class, em -> smart(em).trash().restore(email))
                .blocker())
        .isEqualTo(message);
    Email fresh = email("b@x.org");
    fresh.id = email;
    failure(TrashedException.class, em -> smart(em).trash().replace(fresh));

    restore(message);
    assertThat(isTrashed(email)).isTrue();
    restore(email);
    assertThat(isTrashed(email)).isFalse();
  }

  @Test
  void aChildAttachedInTheSameTransactionGoesToo() {
    Message message = new Message();
    tx(
        em -> {
          em.persist(message);
          smart(em).attach(message, email("a@x.org"));
          em.remove(message);
        });
    assertThat(statuses(message.id.child("email"))).containsExactly(TRASHED);
  }

  @Test
  void attachStartsATrashedChildAfreshButPersistDoesNot() {
    SmartId message = save(new Message());
    SmartId id = attach(message, email("old"));
    remove(id);
    Email assigned = email("assigned");
    assigned.id = id;
    failure(TrashedException.class, em -> em.persist(assigned));

    assertThat(attach(message, email("new"))).isEqualTo(id);
    assertThat(query("select address || ' ' || opened from Email"))
        .isEqualTo(List.of("new for new"));
    tx(
        em -> {
          em.remove(em.find(Email.class, id));
          smart(em).attach(message, email("newer")).address = "newest";
        });
    assertThat(statuses(id)).containsExactly(LIVE, TRASHED, LIVE, LIVE);
    assertThat(query("select address from Email")).isEqualTo(List.of("newest"));
  }

  @Test
  void aVersionedChildWithAToOneStartsAfreshToo() {
    SmartId contact = save(new Contact());
    SmartId id = attach(contact, new Profile());
    remove(id);
    attach(contact, new Profile());
    assertThat(statuses(id)).containsExactly(LIVE, TRASHED, LIVE);
  }
}
