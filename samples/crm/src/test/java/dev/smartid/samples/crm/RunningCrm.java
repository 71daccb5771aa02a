package dev.smartid.samples.crm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VerifyReport;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** The whole application, on a free loopback port and with its demo data. */
final class RunningCrm implements AutoCloseable {
  private final ConfigurableApplicationContext context;

  RunningCrm(String... settings) {
    context =
        SpringApplication.run(
            CrmApplication.class,
            Stream.concat(Stream.of("server.port=0"), Stream.of(settings))
                .map(setting -> "--" + setting)
                .toArray(String[]::new));
  }

  int port() {
    return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  String url(String path) {
    return "http://127.0.0.1:" + port() + path;
  }

  <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  int versionsOf(String id) {
    return bean(History.class).versions(SmartId.parse(id)).size();
  }

  int count(String rows) {
    return bean(JdbcTemplate.class).queryForObject("select count(*) from " + rows, Integer.class);
  }

  void assertThatEachRowEqualsItsLastVersion() {
    assertThat(bean(SmartMaintenance.class).verify()).matches(VerifyReport::isClean);
  }

  @Override
  public void close() {
    context.close();
  }
}
