package dev.smartid.hibernate.internal.history.capture;

import java.util.List;
import java.util.function.Supplier;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.model.relational.AuxiliaryDatabaseObject;
import org.hibernate.boot.model.relational.SqlStringGenerationContext;
import org.hibernate.dialect.Dialect;
import org.jspecify.annotations.Nullable;

/**
 * Has Hibernate's schema tools create the triggers. What they keep depends on the persisters, so
 * the statements are known only once a factory has been built.
 */
@SuppressWarnings("serial") // Hibernate does not serialize its boot model
public final class TriggerExport implements AuxiliaryDatabaseObject {
  private static final System.Logger LOG = System.getLogger(TriggerExport.class.getName());

  private volatile @Nullable Supplier<List<String>> statements;

  /** Tells the export in a mapping, if it has one, where its statements come from. */
  public static void connect(Metadata metadata, Supplier<List<String>> statements) {
    for (AuxiliaryDatabaseObject object : metadata.getDatabase().getAuxiliaryDatabaseObjects()) {
      if (object instanceof TriggerExport export) {
        export.statements = statements;
      }
    }
  }

  @Override
  public String[] sqlCreateStrings(SqlStringGenerationContext context) {
    Supplier<List<String>> known = statements;
    if (known == null) {
      LOG.log(
          System.Logger.Level.WARNING,
          "A schema that is generated without starting the persistence unit lacks the triggers of smartid.capture.enabled. SmartMaintenance.missingDdl() lists them.");
      return new String[0];
    }
    return known.get().toArray(String[]::new);
  }

  /** The triggers go with their tables. A schema update would run these too, and leave a gap. */
  @Override
  public String[] sqlDropStrings(SqlStringGenerationContext context) {
    return new String[0];
  }

  @Override
  public boolean appliesToDialect(Dialect dialect) {
    return true;
  }

  @Override
  public boolean beforeTablesOnCreation() {
    return false;
  }

  @Override
  public String getExportIdentifier() {
    return "smartid_capture_triggers";
  }
}
