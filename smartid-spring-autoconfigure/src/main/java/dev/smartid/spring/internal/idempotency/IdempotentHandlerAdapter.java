package dev.smartid.spring.internal.idempotency;

import dev.smartid.hibernate.ActorSource;
import dev.smartid.hibernate.SmartCounter;
import dev.smartid.hibernate.internal.bridge.SpringBridge;
import dev.smartid.spring.IdempotencyCaller;
import dev.smartid.spring.IdempotencyKeyException;
import dev.smartid.spring.Idempotent;
import dev.smartid.spring.internal.idempotency.IdempotentHandlers.HandlerSettings;
import dev.smartid.spring.internal.security.Principals;
import dev.smartid.spring.internal.units.PersistenceUnits;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.Principal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.hibernate.Hibernate;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.Ordered;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerAdapter;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.util.UriUtils;

/**
 * Runs the handlers that have {@link Idempotent}. As an adapter it comes after every filter and
 * interceptor, which set the user, the tenant and the open view, and before the exception handlers,
 * which so get to see a commit that fails.
 */
public final class IdempotentHandlerAdapter implements HandlerAdapter, Ordered {
  private static final System.Logger LOG = System.getLogger(Idempotent.class.getName());

  /** What replays are counted under. No entity type has a hyphen. */
  private static final String COUNTED_AS = "http-request";

  private final BeanFactory beans;
  private final IdempotentHandlers handlers;
  private final IdempotencyProperties properties;
  private final HandlerInvoker invoker;

  private record Lookup(@Nullable String tenant, String key, Optional<SpringBridge.Request> row) {}

  /** What a repeat is checked against: a digest of the request, and one of each authority. */
  private record Attempt(String fingerprint, List<String> authorities) {}

  public IdempotentHandlerAdapter(
      BeanFactory beans, IdempotentHandlers handlers, IdempotencyProperties properties) {
    this.beans = beans;
    this.handlers = handlers;
    this.properties = properties;
    this.invoker = new HandlerInvoker(beans, this);
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public boolean supports(Object handler) {
    return handler instanceof HandlerMethod method && method.hasMethodAnnotation(Idempotent.class);
  }

  /** Abstract in Spring 6. */
  @SuppressWarnings("unused")
  public long getLastModified(HttpServletRequest request, Object handler) {
    return -1;
  }

  @Override
  public @Nullable ModelAndView handle(
      HttpServletRequest original, HttpServletResponse response, Object handler) throws Exception {
    HandlerSettings settings = handlers.settingsOf((HandlerMethod) handler);
    String clientKey = KeyHeader.read(original, settings.required());
    if (clientKey == null) {
      return invoker.invoke(original, response, handler);
    }
    try (BufferedRequest request = new BufferedRequest(original, properties.maxRequestSize())) {
      runOrReplay(settings, clientKey, request, response, handler);
    }
    return null;
  }

  private void runOrReplay(
      HandlerSettings settings,
      String clientKey,
      BufferedRequest request,
      HttpServletResponse response,
      Object handler)
      throws Exception {
    String caller = callerOf(request);
    Attempt attempt =
        new Attempt(
            RequestFingerprint.of(request, clientKey, caller == null),
            Principals.authorities(beans).stream()
                .map(name -> digest(clientKey, name))
                .sorted()
                .toList());
    String actor = caller == null ? beans.getBean(ActorSource.class).currentActor() : null;

    ResponseStore store = settings.store();
    Lookup lookup =
        store.inTransaction(
            table -> {
              String key =
                  digest(
                      table.tenant(),
                      caller,
                      actor,
                      request.getMethod(),
                      pathOf(request),
                      clientKey);
              return new Lookup(table.tenant(), key, table.find(key));
            });
    Optional<SpringBridge.Request> row = lookup.row();
    if (row.isPresent() && !row.get().expiry().isAfter(store.now())) {
      store.deleteIfExpired(lookup.key());
      row = Optional.empty();
    }
    if (row.isEmpty()) {
      if (runFirst(settings, lookup.key(), attempt, request, response, handler)) {
        store.deleteSomeExpired(lookup.tenant());
        return;
      }
      row =
          store
              .inTransaction(table -> table.find(lookup.key()))
              .filter(found -> found.expiry().isAfter(store.now()));
    }
    replay(row, attempt, response);
  }

  /** Runs the handler and sends its response, unless another request has the key. */
  private boolean runFirst(
      HandlerSettings settings,
      String key,
      Attempt attempt,
      BufferedRequest request,
      HttpServletResponse response,
      Object handler)
      throws Exception {
    ResponseStore store = settings.store();
    PlatformTransactionManager transactions = store.unit().transactionManager();
    TransactionStatus transaction = transactions.getTransaction(settings.transaction());
    // An entity in the body must show the @Version value and timestamps that it will commit with.
    Runnable flush =
        () -> {
          if (!transaction.isRollbackOnly()) {
            transaction.flush();
          }
        };
    try (BufferedResponse buffer =
        new BufferedResponse(response, properties.maxResponseSize(), flush)) {
      try {
        if (!store
            .table()
            .claim(key, attempt.fingerprint(), store.now().plus(properties.expiry()))) {
          return false;
        }
        invoker.invokeAndRender(request, buffer, handler);
        StoredResponse result = buffer.finish(attempt.authorities());
        if (!buffer.isError() && !result.asksForRetry() && save(store, key, result, transaction)) {
          transactions.commit(transaction);
        }
      } catch (Exception e) {
        buffer.discard();
        throw e;
      } finally {
        if (!transaction.isCompleted()) {
          transactions.rollback(transaction);
        }
      }
      buffer.send();
      return true;
    }
  }

  /**
   * Stores the response. A handler may have caught a failure that marked the transaction for
   * rollback, or that made PostgreSQL abort it. An error response is then sent without being
   * stored, and a success becomes an exception.
   */
  private static boolean save(
      ResponseStore store, String key, StoredResponse response, TransactionStatus transaction) {
    try {
      if (transaction.isRollbackOnly()) {
        throw new UnexpectedRollbackException(
            "The @Idempotent handler answered %d, but a failure inside it had marked its transaction for rollback."
                .formatted(response.status()));
      }
      if (!store.table().complete(key, response.toRow())) {
        throw new IllegalStateException(
            "The database rolled back the transaction while the @Idempotent handler ran, as after a deadlock, and the handler went on.");
      }
      return true;
    } catch (RuntimeException e) {
      if (response.status() < 400) {
        throw e;
      }
      LOG.log(System.Logger.Level.DEBUG, "An error response is sent without being stored.", e);
      return false;
    }
  }

  private void replay(
      Optional<SpringBridge.Request> row, Attempt attempt, HttpServletResponse response)
      throws IOException {
    StoredResponse stored =
        row.map(SpringBridge.Request::response)
            .map(StoredResponse::of)
            .orElseThrow(
                () ->
                    new IdempotencyKeyException(
                        409,
                        "A request with this Idempotency-Key is still running. Try again later."));
    // The handler's own checks, such as @PreAuthorize, do not run for a repeat.
    if (!Set.copyOf(attempt.authorities()).containsAll(stored.authorities())) {
      throw new IdempotencyKeyException(
          403,
          "You no longer have all the authorities that you had when you first used this Idempotency-Key, so its response is withheld.");
    }
    if (!row.orElseThrow().fingerprint().equals(attempt.fingerprint())) {
      throw new IdempotencyKeyException(
          422,
          "This Idempotency-Key was used for another request. Send the same request again, or use a new key.");
    }
    countReplay();
    stored.replay(response);
  }

  private void countReplay() {
    try {
      beans
          .getBeanProvider(SmartCounter.class)
          .forEach(counter -> counter.add(SmartCounter.Measure.REPLAYED, COUNTED_AS, 1));
    } catch (RuntimeException e) {
      LOG.log(System.Logger.Level.ERROR, "A counter failed on a replay.", e);
    }
  }

  private @Nullable String callerOf(HttpServletRequest request) {
    IdempotencyCaller own = beans.getBeanProvider(IdempotencyCaller.class).getIfAvailable();
    if (own != null) {
      return own.callerOf(request);
    }
    Principal principal = request.getUserPrincipal();
    return principal == null
        ? null
        : identityOf(Objects.requireNonNullElse(Principals.unwrap(principal), principal));
  }

  /** Users of two classes may have one key. */
  private String identityOf(Object user) {
    String name = Principals.nameOf(user);
    if (name != null) {
      return name;
    }
    String key = Principals.keyOf(user, beans.getBean(PersistenceUnits.class));
    if (key == null) {
      throw new IllegalStateException(
          "Cannot identify the caller for the Idempotency-Key: the principal, a %s, has no name and is not an entity. Define an IdempotencyCaller bean."
              .formatted(user.getClass().getName()));
    }
    return Hibernate.getClassLazy(user).getName() + "#" + key;
  }

  /** One client writes an id's {@code @} as it is, and another as {@code %40}. */
  private static String pathOf(HttpServletRequest request) {
    return UriUtils.decode(request.getRequestURI(), StandardCharsets.ISO_8859_1);
  }

  private static String digest(@Nullable String... parts) {
    Sha256 digest = new Sha256();
    for (String part : parts) {
      digest.add(part);
    }
    return digest.hex();
  }
}
