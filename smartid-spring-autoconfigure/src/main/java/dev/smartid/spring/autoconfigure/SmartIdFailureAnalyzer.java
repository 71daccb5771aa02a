package dev.smartid.spring.autoconfigure;

import dev.smartid.MappingRefusedException;
import dev.smartid.MissingSchemaException;
import dev.smartid.SmartIdException;
import dev.smartid.UpgradeRequiredException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Prints a refused start-up as its message, which names the remedy, without the stack trace. */
final class SmartIdFailureAnalyzer extends AbstractFailureAnalyzer<SmartIdException> {
  @Override
  protected @Nullable FailureAnalysis analyze(Throwable failure, SmartIdException cause) {
    if (cause instanceof MissingSchemaException) {
      return new FailureAnalysis(
          cause.getMessage(),
          "Start again with that migration. If the schema is migrated after start-up, set smartid.schema.check=false.",
          cause);
    }
    if (cause instanceof UpgradeRequiredException) {
      return new FailureAnalysis(
          cause.getMessage(),
          "Start again with smartid.schema.upgrade=true. To call upgrade() yourself after start-up, set smartid.schema.check=false.",
          cause);
    }
    return cause instanceof MappingRefusedException
        ? new FailureAnalysis(cause.getMessage(), null, cause)
        : null;
  }
}
