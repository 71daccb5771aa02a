package dev.smartid.samples.crm.orders;

import dev.smartid.samples.crm.contacts.Contact;
import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;

/** The live orders, whether or not their customers are. */
public interface Orders extends JpaRepository<Order, Long> {
  List<Order> findByCustomerOrderByIdDesc(Contact customer);
}
