package dev.smartid.manual;

import dev.smartid.annotations.RenamedFrom;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@SmartEntity
@Table(name = "members")
class Member {
  @Id Long id;

  @Column(unique = true)
  String email;

  @RenamedFrom("nick")
  String displayName;

  String plan;
}
