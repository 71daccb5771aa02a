package dev.smartid.spring.testing;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.internal.arjuna.objectstore.VolatileStore;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import io.agroal.narayana.NarayanaTransactionIntegration;
import jakarta.transaction.TransactionManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.hibernate.engine.transaction.jta.platform.internal.JBossStandAloneJtaPlatform;

/** A real JTA transaction manager, which writes no file and opens no port. */
public final class Narayana {
  public static final TransactionManager MANAGER = start();

  private static final Map<String, String> XA_DATA_SOURCES =
      Map.of(
          "h2", "org.h2.jdbcx.JdbcDataSource",
          "postgresql", "org.postgresql.xa.PGXADataSource",
          "mariadb", "org.mariadb.jdbc.MariaDbDataSource",
          "mysql", "com.mysql.cj.jdbc.MysqlXADataSource");

  private Narayana() {}

  private static TransactionManager start() {
    arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
    arjPropertyManager.getCoordinatorEnvironmentBean().setDefaultTimeout(0);
    arjPropertyManager.getCoreEnvironmentBean().setProcessImplementation(new UuidProcessId());
    arjPropertyManager
        .getObjectStoreEnvironmentBean()
        .setObjectStoreType(VolatileStore.class.getName());
    for (String store : List.of("communicationStore", "stateStore")) {
      BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, store)
          .setObjectStoreType(VolatileStore.class.getName());
    }
    return com.arjuna.ats.jta.TransactionManager.transactionManager();
  }

  /** A pool of XA connections, which enlists them in the current transaction. */
  public static AgroalDataSource pool(String url, String user, String password) {
    AgroalDataSourceConfigurationSupplier configuration =
        new AgroalDataSourceConfigurationSupplier();
    configuration
        .metricsEnabled()
        .connectionPoolConfiguration()
        .maxSize(20)
        .transactionIntegration(
            new NarayanaTransactionIntegration(
                MANAGER, new TransactionSynchronizationRegistryImple()))
        .connectionFactoryConfiguration()
        .connectionProviderClassName(XA_DATA_SOURCES.get(url.split(":", -1)[1]))
        .jdbcUrl(url)
        .principal(new NamePrincipal(user))
        .credential(new SimplePassword(password));
    try {
      return AgroalDataSource.from(configuration);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The settings of a persistence unit on such a pool. */
  public static Map<String, Object> settings(DataSource pool) {
    return Map.of(
        "jakarta.persistence.transactionType",
        "JTA",
        "jakarta.persistence.jtaDataSource",
        pool,
        "hibernate.transaction.jta.platform",
        new JBossStandAloneJtaPlatform());
  }
}
