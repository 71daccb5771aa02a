package dev.smartid.spring.apps.filtered;

import dev.smartid.spring.SmartRepository;
import org.springframework.data.jpa.repository.JpaRepository;

public interface Notes extends JpaRepository<Note, Long>, SmartRepository<Note, Long> {}
