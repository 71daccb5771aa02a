package dev.smartid.spring.apps.shop;

import dev.smartid.SmartId;
import dev.smartid.spring.SmartRepository;
import org.springframework.data.jpa.repository.JpaRepository;

public interface Invoices
    extends JpaRepository<Invoice, SmartId>, SmartRepository<Invoice, SmartId> {}
