package dev.smartid.spring.apps.domains.billing;

import dev.smartid.spring.SmartRepository;
import org.springframework.data.jpa.repository.JpaRepository;

public interface Bills extends JpaRepository<Bill, Long>, SmartRepository<Bill, Long> {}
