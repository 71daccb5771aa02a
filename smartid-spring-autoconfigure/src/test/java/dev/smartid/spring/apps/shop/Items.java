package dev.smartid.spring.apps.shop;

import dev.smartid.SmartId;
import org.springframework.data.jpa.repository.JpaRepository;

public interface Items extends JpaRepository<Item, SmartId> {}
