package dev.smartid.samples.crm.orders;

import dev.smartid.SmartId;
import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;

/** The live products. */
interface Products extends JpaRepository<Product, SmartId> {
  List<Product> findAllByOrderByName();
}
