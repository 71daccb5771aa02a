package dev.smartid.samples.crm.contacts;

import dev.smartid.hibernate.Change;
import jakarta.validation.constraints.Email;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Size;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What can be edited in a contact, as one value. */
public record ContactDetails(
    @NotBlank @Size(max = 100) String name,
    @NotBlank @Email @Size(max = 200) String email,
    @Size(max = 100) @Nullable String company,
    @Size(max = 100) @Nullable String city,
    @Size(max = 40) @Nullable String phone) {

  /** The details of a contact that does not exist yet. */
  public static final ContactDetails NONE = new ContactDetails("", "", null, null, null);

  /** Lists the fields in which another value differs, as the history would. */
  public List<Change> changesTo(ContactDetails other) {
    return Stream.of(
            new Change("name", name, other.name),
            new Change("email", email, other.email),
            new Change("company", company, other.company),
            new Change("city", city, other.city),
            new Change("phone", phone, other.phone))
        .filter(change -> !Objects.equals(change.before(), change.after()))
        .toList();
  }

  /** Keeps the fields that were edited since {@code base}, and takes the rest from the latest. */
  public ContactDetails rebase(ContactDetails base, ContactDetails latest) {
    return new ContactDetails(
        (name.equals(base.name) ? latest : this).name,
        (email.equals(base.email) ? latest : this).email,
        (Objects.equals(company, base.company) ? latest : this).company,
        (Objects.equals(city, base.city) ? latest : this).city,
        (Objects.equals(phone, base.phone) ? latest : this).phone);
  }
}
