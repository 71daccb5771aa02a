package catalog;

import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import org.hibernate.search.mapper.pojo.mapping.definition.annotation.Indexed;
import org.hibernate.search.mapper.pojo.mapping.definition.annotation.KeywordField;

@Entity
@SmartEntity
@Indexed
public class Book {
  @Id Long id;
  @KeywordField String title;
  @ManyToOne Author author;
}
