package dev.smartid.spring.internal.idempotency;

import dev.smartid.hibernate.ActorSource;
import dev.smartid.hibernate.SmartCounter;
import dev.smartid.spring.IdempotencyCaller;
import dev.smartid.spring.IdempotencyKeyException;
import dev.smartid.spring.Idempotent;
import dev.smartid.spring.internal.units.Units;
import dev.smartid.spring.internal.units.Users;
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
public final class IdempotentAdapter implements HandlerAdapter, Ordered {
  private static final System.Logger LOG = System.getLogger(Idempotent.class.getName());

  /** What replays are counted under. No entity type has a hyphen. */
  private static final String COUNTED_AS = "http-request";

  private final BeanFactory beans;
  private final Operations operations;
  private final IdempotencyProperties properties;
  private final StandardMvc mvc;

  private record Lookup(@Nullable String tenant, String key, Optional<RequestTable.Row> row) {}

  /** What a repeat is checked against: a digest of the request, and one of each authority. */
  private record Attempt(String fingerprint, List<String> authorities) {}

  public IdempotentAdapter(
      BeanFactory beans, Operations operations, IdempotencyProperties properties) {
    this.beans = beans;
    this.operations = operations;
    this.properties = properties;
    this.mvc = new StandardMvc(beans, this);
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
    Operations.Operation operation = operations.of((HandlerMethod) handler);
    String given = KeyHeader.read(original, operation.required());
    if (given == null) {
      return mvc.invoke(original, response, handler);
    }
    BufferedRequest request = new BufferedRequest(original, properties.maxRequestSize());
    String caller = callerOf(request);
    Attempt attempt =
        new Attempt(
            Fingerprint.of(request, given, caller == null),
            Users.authorities(beans).stream().map(name -> digest(given, name)).sorted().toList());
    String actor = caller == null ? beans.getBean(ActorSource.class).currentActor() : null;

    Store store = operation.store();
    Lookup lookup =
        store.call(
            table -> {
              String key =
                  digest(
                      table.tenant(), caller, actor, request.getMethod(), pathOf(request), given);
              return new Lookup(table.tenant(), key, table.find(key));
            });
    Optional<RequestTable.Row> row = lookup.row();
    if (row.isPresent() && !row.get().expiry().isAfter(store.now())) {
      store.discard(lookup.key());
      row = Optional.empty();
    }
    if (row.isEmpty()) {
      if (runFirst(operation, lookup.key(), attempt, request, response, handler)) {
        store.sweep(lookup.tenant());
        return null;
      }
      row =
          store
              .call(table -> table.find(lookup.key()))
              .filter(found -> found.expiry().isAfter(store.now()));
    }
    replay(row, attempt, response);
    return null;
  }

  /** Runs the handler and sends its answer, unless another request has the key. */
  private boolean runFirst(
      Operations.Operation operation,
      String key,
      Attempt attempt,
      BufferedRequest request,
      HttpServletResponse response,
      Object handler)
      throws Exception {
    Store store = operation.store();
    PlatformTransactionManager transactions = store.unit().transactions();
    TransactionStatus transaction = transactions.getTransaction(operation.transaction());
    // An entity in the body must show the lock number and timestamps that it will commit with.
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
        mvc.invokeAndRender(request, buffer, handler);
        Answer answer = buffer.finish();
        if (!buffer.isError()
            && !answer.invitesRetry()
            && keep(store, key, attempt, answer, transaction)) {
          transactions.commit(transaction);
        }
      } catch (Exception e) {
        buffer.withdraw();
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
   * Stores the answer. A handler may have caught a failure that doomed the transaction, or that
   * made PostgreSQL abort it. Its refusal is then still true, but its success is not.
   */
  private static boolean keep(
      Store store, String key, Attempt attempt, Answer answer, TransactionStatus transaction) {
    try {
      if (transaction.isRollbackOnly()) {
        throw new UnexpectedRollbackException(
            "The @Idempotent handler answered %d, but a failure inside it had marked its transaction for rollback."
                .formatted(answer.status()));
      }
      store.table().store(key, attempt.authorities(), answer);
      return true;
    } catch (RuntimeException e) {
      if (answer.status() < 400) {
        throw e;
      }
      LOG.log(System.Logger.Level.DEBUG, "A refusal is sent without being stored.", e);
      return false;
    }
  }

  private void replay(Optional<RequestTable.Row> row, Attempt attempt, HttpServletResponse response)
      throws IOException {
    Answer answer =
        row.map(RequestTable.Row::answer)
            .orElseThrow(
                () ->
                    new IdempotencyKeyException(
                        409,
                        "A request with this Idempotency-Key is still running. Try again later."));
    // The handler's own checks, such as @PreAuthorize, do not run for a repeat.
    if (!Set.copyOf(attempt.authorities()).containsAll(row.orElseThrow().authorities())) {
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
    answer.replay(response);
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
        : identityOf(Objects.requireNonNullElse(Users.behind(principal), principal));
  }

  /** Users of two classes may have one key. */
  private String identityOf(Object user) {
    String name = Users.nameOf(user);
    if (name != null) {
      return name;
    }
    String key = Users.keyOf(user, beans.getBean(Units.class));
    if (key == null) {
      throw new IllegalStateException(
          "Nothing tells whose Idempotency-Key this is, as the principal, a %s, has no name and is no entity. Define an IdempotencyCaller bean."
              .formatted(user.getClass().getName()));
    }
    return Hibernate.getClassLazy(user).getName() + "#" + key;
  }

  /** One client writes an id's {@code @} as it is, and another as {@code %40}. */
  private static String pathOf(HttpServletRequest request) {
    return UriUtils.decode(request.getRequestURI(), StandardCharsets.ISO_8859_1);
  }

  private static String digest(@Nullable String... parts) {
    Digest digest = new Digest();
    for (String part : parts) {
      digest.add(part);
    }
    return digest.hex();
  }
}
