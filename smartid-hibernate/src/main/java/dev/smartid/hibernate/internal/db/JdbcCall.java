package dev.smartid.hibernate.internal.db;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call of the JDBC API that a proxy has taken, and can make on the real object. */
public record JdbcCall(Method method, List<@Nullable Object> arguments) {
  public static JdbcCall of(Method method, @Nullable Object @Nullable [] arguments) {
    return new JdbcCall(
        method, Arrays.asList(arguments == null ? new Object[0] : arguments.clone()));
  }

  public boolean is(String name, int argumentCount) {
    return method.getName().equals(name) && arguments.size() == argumentCount;
  }

  public boolean setsParameter() {
    return method.getName().startsWith("set")
        && method.getDeclaringClass() == PreparedStatement.class;
  }

  public JdbcCall withFirst(Object argument) {
    List<@Nullable Object> others = new ArrayList<>(arguments);
    others.set(0, argument);
    return new JdbcCall(method, others);
  }

  public @Nullable Object on(Object target) throws SQLException {
    try {
      return method.invoke(target, arguments.toArray());
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      throw e.getCause() instanceof SQLException failure ? failure : new SQLException(e.getCause());
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
