package dev.smartid.spring.testing;

import dev.smartid.testing.Scratch;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** A Spring Boot application on a scratch database. */
public final class App implements AutoCloseable {
  public static final String NO_WEB = "spring.main.web-application-type=none";

  /** For a start that is meant to fail. */
  public static final String QUIET = "logging.level.root=off";

  private final ConfigurableApplicationContext context;

  public App(Scratch scratch, Class<?> source, String... properties) {
    this(scratch, List.of(source), properties);
  }

  public App(Scratch scratch, List<Class<?>> sources, String... properties) {
    context =
        new SpringApplicationBuilder(sources.toArray(Class<?>[]::new))
            .registerShutdownHook(false)
            .run(arguments(scratch, properties).toArray(String[]::new));
  }

  public static List<String> arguments(Scratch scratch, String... properties) {
    return Stream.concat(
            Stream.of(
                "spring.datasource.url=" + scratch.url(),
                "spring.datasource.username=" + scratch.user(),
                "spring.datasource.password=" + scratch.password()),
            Stream.of(properties))
        .map(property -> "--" + property)
        .toList();
  }

  /** For what happens in the background. After a minute it returns the last result. */
  public static <T> T eventually(Supplier<T> attempt, Predicate<T> done) {
    long end = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
    T result = attempt.get();
    while (!done.test(result) && System.nanoTime() < end) {
      LockSupport.parkNanos(20_000_000);
      result = attempt.get();
    }
    return result;
  }

  public ConfigurableApplicationContext context() {
    return context;
  }

  public <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  public void inTransaction(Runnable work) {
    bean(TransactionTemplate.class).executeWithoutResult(status -> work.run());
  }

  public long count(String from) {
    return bean(JdbcTemplate.class).queryForObject("select count(*) from " + from, Long.class);
  }

  public Client client() {
    return new Client(
        context.getEnvironment().getProperty("local.server.port", Integer.class), Map.of());
  }

  @Override
  public void close() {
    context.close();
  }
}
