package dev.smartid.spring.apps.shop;

import dev.smartid.spring.SmartRepository;
import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.JpaSpecificationExecutor;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.repository.history.RevisionRepository;
import org.springframework.transaction.annotation.Transactional;

public interface Customers
    extends JpaRepository<Customer, Long>,
        JpaSpecificationExecutor<Customer>,
        SmartRepository<Customer, Long>,
        RevisionRepository<Customer, Long, Integer> {
  interface Name {
    String getName();
  }

  List<Name> findNamesBy();

  boolean existsByName(String name);

  @Transactional
  long deleteByName(String name);

  @Transactional
  @Modifying
  @Query("delete from Customer c where c.name = :name")
  int dismiss(String name);

  @Transactional
  @Modifying
  @Query("update Customer c set c.name = :to where c.name = :from")
  int rename(String from, String to);
}
