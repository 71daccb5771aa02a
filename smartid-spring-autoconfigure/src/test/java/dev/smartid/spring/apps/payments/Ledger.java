package dev.smartid.spring.apps.payments;

import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;

@Service
class Ledger {
  @Transactional(isolation = Isolation.SERIALIZABLE)
  public void strictly(Runnable work) {
    work.run();
  }

  @Transactional(isolation = Isolation.READ_COMMITTED)
  public void loosely(Runnable work) {
    work.run();
  }
}
