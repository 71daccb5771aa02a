package dev.smartid.testing;

import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.JdbcDatabaseContainer;
import org.testcontainers.mariadb.MariaDBContainer;
import org.testcontainers.mysql.MySQLContainer;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** Database servers in Docker. Testcontainers removes them when the JVM ends. */
final class Containers {
  private Containers() {}

  static boolean dockerExists() {
    return DockerClientFactory.instance().isDockerAvailable();
  }

  static Server start(Database database) {
    JdbcDatabaseContainer<?> container =
        switch (database) {
          case POSTGRESQL -> new PostgreSQLContainer("postgres:15");
          case MARIADB -> new MariaDBContainer("mariadb:10.11").withUsername("root");
          case MYSQL -> new MySQLContainer("mysql:8.4").withUsername("root");
          case H2 -> throw new IllegalArgumentException("H2 runs in memory.");
        };
    container.withUrlParam("user", container.getUsername());
    container.withUrlParam("password", container.getPassword());
    container.start();
    return new Server(database, container.getJdbcUrl());
  }
}
