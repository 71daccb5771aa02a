package dev.smartid.spring.apps.shop;

import dev.smartid.SmartId;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
@SmartEntity
public class Receipt {
  @Id
  @IdempotentId("reference")
  SmartId id;

  String reference;

  public static Receipt of(String reference) {
    Receipt receipt = new Receipt();
    receipt.reference = reference;
    return receipt;
  }
}
