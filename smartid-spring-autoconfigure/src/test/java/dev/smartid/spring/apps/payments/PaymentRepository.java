package dev.smartid.spring.apps.payments;

import dev.smartid.SmartId;
import org.springframework.data.jpa.repository.JpaRepository;

public interface PaymentRepository extends JpaRepository<Payment, SmartId> {}
