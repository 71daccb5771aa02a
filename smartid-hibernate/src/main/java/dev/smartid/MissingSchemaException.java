package dev.smartid;

import java.io.Serial;
import java.util.List;

/** The database lacks a table or column that the library needs. */
public final class MissingSchemaException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  private final String[] statements;

  /** Makes a message of a heading and the statements, ready to paste into a migration. */
  public MissingSchemaException(List<String> statements) {
    this(statements, String.join(";\n", statements) + ";\n");
  }

  /** Like that, with a script in the message that has the effect of the statements. */
  public MissingSchemaException(List<String> statements, String script) {
    super(
        "The database lacks tables or columns that SmartId needs. Add these statements to a migration:\n\n"
            + script);
    this.statements = statements.toArray(String[]::new);
  }

  /** Makes a message of the given heading and the statements. */
  public MissingSchemaException(String heading, List<String> statements) {
    super(heading + "\n\n" + String.join(";\n", statements) + ";\n");
    this.statements = statements.toArray(String[]::new);
  }

  /** Returns all that the database lacks, in its own SQL and without final semicolons. */
  public List<String> statements() {
    return List.of(statements);
  }
}
