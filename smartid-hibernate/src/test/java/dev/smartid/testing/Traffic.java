package dev.smartid.testing;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ResultSet;
import java.sql.SQLException;

/** What the results of some statements have brought. */
public final class Traffic {
  private long rows;
  private long largestResult;

  Traffic() {}

  public synchronized long rows() {
    return rows;
  }

  /** The most bytes and characters that were read from one result. */
  public synchronized long largestResult() {
    return largestResult;
  }

  ResultSet counting(ResultSet result) {
    long[] size = {0};
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("equals")) {
            return proxy == arguments[0];
          }
          try {
            Object value = method.invoke(result, arguments);
            size[0] += sizeOf(value);
            note(method.getName().equals("next") && value.equals(true), size[0]);
            return value;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (ResultSet)
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {ResultSet.class}, handler);
  }

  private synchronized void note(boolean row, long size) {
    rows += row ? 1 : 0;
    largestResult = Math.max(largestResult, size);
  }

  private static long sizeOf(Object value) throws SQLException {
    if (value instanceof Blob blob) {
      return blob.length();
    }
    if (value instanceof Clob clob) {
      return clob.length();
    }
    return value instanceof byte[] bytes
        ? bytes.length
        : value instanceof String text ? text.length() : 0;
  }
}
