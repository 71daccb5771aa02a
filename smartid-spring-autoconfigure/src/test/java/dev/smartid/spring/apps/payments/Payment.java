package dev.smartid.spring.apps.payments;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import org.hibernate.annotations.TenantId;

@Entity
@SmartEntity
public class Payment {
  @Id @GeneratedSmartId public SmartId id;
  @Version public Long revision;
  @TenantId String tenant;
  public BigDecimal amount;

  @Column(unique = true)
  public String reference;
}
