package dev.smartid.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Function;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.usertype.UserType;

/** User types that store a text in each kind of column that documents tell apart. */
public final class TextTypes {
  private TextTypes() {}

  public static class AsBytes extends TextType<byte[]> {
    public AsBytes() {
      super(
          Types.VARBINARY,
          ResultSet::getBytes,
          text -> text.getBytes(UTF_8),
          bytes -> new String(bytes, UTF_8));
    }
  }

  public static class AsBoolean extends TextType<Boolean> {
    public AsBoolean() {
      super(Types.BOOLEAN, ResultSet::getBoolean, Boolean::valueOf, String::valueOf);
    }
  }

  public static class AsTimestamp extends TextType<Timestamp> {
    public AsTimestamp() {
      super(
          Types.TIMESTAMP,
          ResultSet::getTimestamp,
          text -> Timestamp.from(Instant.parse(text)),
          time -> time.toInstant().toString());
    }
  }

  interface Getter<C> {
    C get(ResultSet row, int position) throws SQLException;
  }

  abstract static class TextType<C> implements UserType<String> {
    private final int sqlType;
    private final Getter<C> getter;
    private final Function<String, C> toColumn;
    private final Function<C, String> toText;

    TextType(
        int sqlType, Getter<C> getter, Function<String, C> toColumn, Function<C, String> toText) {
      this.sqlType = sqlType;
      this.getter = getter;
      this.toColumn = toColumn;
      this.toText = toText;
    }

    @Override
    public int getSqlType() {
      return sqlType;
    }

    @Override
    public Class<String> returnedClass() {
      return String.class;
    }

    @Override
    public String nullSafeGet(
        ResultSet row, int position, SharedSessionContractImplementor session, Object owner)
        throws SQLException {
      C stored = getter.get(row, position);
      return row.wasNull() ? null : toText.apply(stored);
    }

    @Override
    public void nullSafeSet(
        PreparedStatement statement,
        String text,
        int position,
        SharedSessionContractImplementor session)
        throws SQLException {
      statement.setObject(position, text == null ? null : toColumn.apply(text), sqlType);
    }

    @Override
    public boolean equals(String first, String second) {
      return Objects.equals(first, second);
    }

    @Override
    public int hashCode(String text) {
      return text.hashCode();
    }

    @Override
    public String deepCopy(String text) {
      return text;
    }

    @Override
    public boolean isMutable() {
      return false;
    }

    @Override
    public Serializable disassemble(String text) {
      return text;
    }

    @Override
    public String assemble(Serializable cached, Object owner) {
      return (String) cached;
    }
  }
}
