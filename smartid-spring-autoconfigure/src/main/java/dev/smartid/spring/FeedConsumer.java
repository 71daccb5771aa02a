package dev.smartid.spring;

import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.ChangeSet;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * Makes a bean's method a consumer of the {@link ChangeFeed}. It takes one {@link ChangeSet}, and
 * needs {@code smartid.feed.enabled=true}.
 *
 * <p>The method runs on a thread of its own, in a transaction that commits together with the
 * consumer's position. So what it writes through repositories, the entity manager or {@code
 * JdbcTemplate} is written exactly once. If it throws, it gets the same change set again, after a
 * pause that doubles with each failure. Start-up refuses {@code @Async}, and a propagation that
 * leaves that transaction.
 */
@Documented
@Reflective
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface FeedConsumer {
  /** The name under which its position is stored. It may have {@code ${..}} placeholders. */
  String value();

  /**
   * Whether a new consumer begins with all the history. See {@link
   * ChangeFeed.Builder#fromBeginning}.
   */
  boolean fromBeginning() default false;

  /**
   * How many change sets share a transaction, or 0 for the default. See {@link
   * ChangeFeed.Builder#batchSize}.
   */
  int batchSize() default 0;

  /**
   * The tenants to follow, each with its own thread and position. A placeholder may stand for
   * several, with commas between, but not for none. They are required where each tenant has its own
   * schema or database. See {@link ChangeFeed.Builder#forTenant}.
   */
  String[] tenants() default {};

  /** The name of the {@code EntityManagerFactory} bean, if several have smart entities. */
  String unit() default "";
}
