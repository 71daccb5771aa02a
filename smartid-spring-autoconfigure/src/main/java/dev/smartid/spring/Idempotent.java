package dev.smartid.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a Spring MVC handler safe to retry with an {@code Idempotency-Key} header.
 *
 * <p>The handler runs in one transaction, as if it had {@code @Transactional}. Its response is
 * stored in that transaction, and sent only after the commit. A repeat with the same key, caller,
 * method and path gets that response again, marked {@code Idempotent-Replayed: true}, and does not
 * reach the handler. A repeat while the first still runs gets 409, and one with another body or
 * other parameters 422. A caller who has lost a Spring Security authority since gets 403.
 *
 * <p>If the handler throws, or answers 408, 425, 429 or 5xx, its work is rolled back and nothing is
 * stored, so a retry runs it again. What it does outside that transaction, such as calling another
 * service, is not covered.
 *
 * <p>An asynchronous or streaming handler stops start-up.
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
public @interface Idempotent {
  /** Whether a request without the header gets 400. If not, it runs as it would without this. */
  boolean required() default true;

  /**
   * The name of the {@code EntityManagerFactory} bean that the handler writes to. It is needed only
   * where the application has several.
   */
  String unit() default "";
}
