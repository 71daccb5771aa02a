package dev.smartid.samples.crm.contacts;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Version;
import jakarta.validation.constraints.Email;
import jakarta.validation.constraints.NotBlank;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A person. It has no field for its tags, its history, the trash or its number in the ledger. */
@Entity
@SmartEntity
public class Contact {
  @Id @GeneratedSmartId private SmartId id;

  @Version private int lockNumber;

  @NotBlank
  @Column(nullable = false)
  private String name;

  @NotBlank
  @Email
  @Column(nullable = false, unique = true)
  private String email;

  private @Nullable String company;
  private @Nullable String city;
  private @Nullable String phone;

  protected Contact() {}

  public SmartId id() {
    return id;
  }

  public ContactDetails details() {
    return new ContactDetails(name, email, company, city, phone);
  }

  public void update(ContactDetails details) {
    name = details.name();
    email = details.email().toLowerCase(Locale.ROOT);
    company = details.company();
    city = details.city();
    phone = details.phone();
  }

  public @Nullable String phone() {
    return phone;
  }

  @Override
  public String toString() {
    return name;
  }
}
