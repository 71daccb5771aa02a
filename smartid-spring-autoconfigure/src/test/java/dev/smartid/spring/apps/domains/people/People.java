package dev.smartid.spring.apps.domains.people;

import dev.smartid.SmartId;
import org.springframework.data.jpa.repository.JpaRepository;

public interface People extends JpaRepository<Person, SmartId> {}
