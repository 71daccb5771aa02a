package dev.smartid.spring.internal.feed;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.ChangeSet;
import dev.smartid.hibernate.internal.bridge.SpringBridge;
import dev.smartid.spring.FeedConsumer;
import dev.smartid.spring.internal.units.ManagedUnit;
import dev.smartid.spring.internal.units.PersistenceUnits;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** Finds the {@link FeedConsumer} methods, and polls for them while the application runs. */
public final class FeedConsumers implements SmartLifecycle {
  private static final System.Logger LOG = System.getLogger(ChangeFeed.class.getName());

  private static final Set<Integer> LEAVING =
      Set.of(
          TransactionDefinition.PROPAGATION_REQUIRES_NEW,
          TransactionDefinition.PROPAGATION_NOT_SUPPORTED,
          TransactionDefinition.PROPAGATION_NEVER);

  private final ConfigurableListableBeanFactory beans;
  private final Environment environment;
  private final PersistenceUnits units;
  private final SingletonSupplier<List<FeedWorker>> workers =
      SingletonSupplier.of(this::findWorkers);
  private volatile boolean running;

  public FeedConsumers(
      ConfigurableListableBeanFactory beans, Environment environment, PersistenceUnits units) {
    this.beans = beans;
    this.environment = environment;
    this.units = units;
  }

  /** One for each method and tenant. */
  public List<FeedWorker> workers() {
    return workers.obtain();
  }

  /**
   * Before the web server and the message listeners, so that a new consumer gets what they write.
   */
  @Override
  public int getPhase() {
    return 0;
  }

  @Override
  public void start() {
    workers().forEach(FeedWorker::register);
    workers().forEach(FeedWorker::start);
    running = true;
  }

  @Override
  public void stop() {
    running = false;
    workers().forEach(FeedWorker::stop);
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  private List<FeedWorker> findWorkers() {
    Map<FeedWorker.Name, FeedWorker> found = new LinkedHashMap<>();
    for (String bean : beans.getBeanNamesForType(Object.class, true, false)) {
      methodsOf(bean)
          .forEach(
              (method, settings) -> {
                for (FeedWorker worker : workersFor(bean, method, settings)) {
                  if (found.put(worker.name(), worker) != null) {
                    throw refusal(
                        method,
                        "has the name '%s', as does another method. Each would get only a part of the feed, so give each its own."
                            .formatted(worker.name().consumer()));
                  }
                }
              });
    }
    return List.copyOf(found.values());
  }

  /** It does not create the bean. The target of a scoped proxy is reached through that proxy. */
  private Map<Method, FeedConsumer> methodsOf(String bean) {
    Class<?> actual = beans.getType(bean, false);
    if (actual == null || bean.startsWith("scopedTarget.")) {
      return Map.of();
    }
    Map<Method, FeedConsumer> methods = methodsIn(actual);
    // A proxy of its interfaces does not show the methods of its class.
    Class<?> own = classOf(bean, actual);
    return methods.isEmpty() && !own.isAssignableFrom(actual) ? methodsIn(own) : methods;
  }

  /** The class that the application has written, given that of the bean or its proxy. */
  private Class<?> classOf(String bean, Class<?> actual) {
    Class<?> declared =
        beans.containsBeanDefinition(bean)
            ? beans.getMergedBeanDefinition(bean).getResolvableType().resolve()
            : null;
    return declared == null || declared.isAssignableFrom(actual)
        ? ClassUtils.getUserClass(actual)
        : declared;
  }

  private static Map<Method, FeedConsumer> methodsIn(Class<?> type) {
    if (type.getName().startsWith("org.springframework.")
        || !AnnotationUtils.isCandidateClass(type, FeedConsumer.class)) {
      return Map.of();
    }
    try {
      return MethodIntrospector.selectMethods(
          type,
          (MethodIntrospector.MetadataLookup<FeedConsumer>)
              method -> AnnotatedElementUtils.findMergedAnnotation(method, FeedConsumer.class));
    } catch (IllegalStateException | NoClassDefFoundError e) {
      // A lazy bean's methods may name a class that is missing. Spring starts all the same.
      LOG.log(
          System.Logger.Level.DEBUG, "Cannot look for @FeedConsumer in " + type.getName() + ".", e);
      return Map.of();
    }
  }

  private List<FeedWorker> workersFor(String bean, Method method, FeedConsumer settings) {
    if (!List.of(method.getParameterTypes()).equals(List.of(ChangeSet.class))
        || method.getReturnType() != void.class
        || Modifier.isPrivate(method.getModifiers())) {
      throw refusal(method, "must take one ChangeSet, return void, and not be private.");
    }
    Object target = beans.getBean(bean);
    requireJoinsTransaction(method, classOf(bean, target.getClass()));
    Method callable = MethodIntrospector.selectInvocableMethod(method, target.getClass());
    ReflectionUtils.makeAccessible(callable);
    ManagedUnit unit = unitOf(method, settings.unit());
    String name = environment.resolveRequiredPlaceholders(settings.value()).strip();
    ChangeFeed.Builder named = ChangeFeed.builder(unit.factory(), name);
    ChangeFeed.Builder usual =
        settings.batchSize() == 0 ? named : named.batchSize(settings.batchSize());
    ChangeFeed.Builder builder = settings.fromBeginning() ? usual.fromBeginning() : usual;
    return tenantsOf(method, settings, unit).stream()
        .map(
            tenant ->
                new FeedWorker(
                    new FeedWorker.Name(unit.beanName(), name, tenant),
                    tenant.isEmpty() ? builder : builder.forTenant(tenant),
                    set -> ReflectionUtils.invokeMethod(callable, target, set),
                    duration("smartid.feed.poll-interval", Duration.ofMillis(250)),
                    duration("smartid.feed.max-backoff", Duration.ofMinutes(1))))
        .toList();
  }

  /** The method's work must end, and commit, with the transaction that moves the position. */
  private static void requireJoinsTransaction(Method method, Class<?> type) {
    if (AnnotatedElementUtils.hasAnnotation(
            ClassUtils.getMostSpecificMethod(method, type), Async.class)
        || AnnotatedElementUtils.hasAnnotation(type, Async.class)) {
      throw refusal(
          method,
          "is @Async, so a change set that fails would be skipped. Remove that: a consumer has a thread of its own.");
    }
    TransactionAttribute declared =
        new AnnotationTransactionAttributeSource(/* publicMethodsOnly= */ false)
            .getTransactionAttribute(method, type);
    if (declared != null && LEAVING.contains(declared.getPropagationBehavior())) {
      throw refusal(
          method,
          "has a @Transactional that leaves the consumer's transaction, so its writes could happen twice. Use the propagation REQUIRED, or no annotation.");
    }
  }

  /** Returns just the empty string for a consumer of all tenants. */
  private List<String> tenantsOf(Method method, FeedConsumer settings, ManagedUnit unit) {
    if (settings.tenants().length == 0) {
      if (SpringBridge.hasSchemaPerTenant(unit.factory())) {
        throw refusal(
            method,
            "names no tenants, but each tenant has its own schema or database, and so its own feed. List them in tenants.");
      }
      return List.of("");
    }
    List<String> tenants = new ArrayList<>();
    for (String text : settings.tenants()) {
      String[] named =
          StringUtils.tokenizeToStringArray(environment.resolveRequiredPlaceholders(text), ",");
      if (named.length == 0) {
        throw refusal(
            method,
            "has the tenants '%s', which names none. Name at least one, or put a condition on the bean."
                .formatted(text));
      }
      tenants.addAll(List.of(named));
    }
    return tenants.stream().distinct().toList();
  }

  private ManagedUnit unitOf(Method method, String name) {
    List<ManagedUnit> all = units.withSmartEntities();
    List<ManagedUnit> named =
        all.stream().filter(unit -> name.isEmpty() || unit.beanName().equals(name)).toList();
    if (named.size() != 1) {
      throw refusal(method, "needs one persistence unit. Set unit to one of " + all + ".");
    }
    return named.get(0);
  }

  private Duration duration(String property, Duration usual) {
    Duration value = Binder.get(environment).bind(property, Duration.class).orElse(usual);
    if (value.isNegative() || value.isZero()) {
      throw new SmartIdException(
          "%s: is %s. Use a positive duration, such as 250ms.".formatted(property, value));
    }
    return value;
  }

  private static SmartIdException refusal(Method method, String fault) {
    return new SmartIdException(
        "@FeedConsumer %s: %s".formatted(ClassUtils.getQualifiedMethodName(method), fault));
  }
}
