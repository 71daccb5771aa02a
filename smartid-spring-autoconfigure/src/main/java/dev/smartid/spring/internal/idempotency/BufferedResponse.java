package dev.smartid.spring.internal.idempotency;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.util.unit.DataSize;

/**
 * Holds a body back until {@link #send}. Status and headers go to the real response, which stays
 * uncommitted.
 */
final class BufferedResponse extends HttpServletResponseWrapper implements AutoCloseable {
  /** Cookies belong to one exchange, and the others to its connection. */
  private static final Set<String> NOT_STORED =
      Set.of("set-cookie", "content-length", "transfer-encoding", "connection", "date");

  private final Map<String, List<String>> headersBefore;
  private final Runnable beforeSuccess;
  private final long storedSizeLimit;
  private final SpillBuffer body = new SpillBuffer();
  private final ServletOutputStream stream = new Output();
  private @Nullable PrintWriter writer;
  private boolean started;
  private int errorStatus;
  private @Nullable String errorMessage;

  /**
   * Takes the size of the largest body to store, and what to do before the body of a response below
   * 400 is written.
   */
  BufferedResponse(HttpServletResponse response, DataSize limit, Runnable beforeSuccess) {
    super(response);
    this.storedSizeLimit = limit.toBytes();
    this.headersBefore = headers();
    this.beforeSuccess = beforeSuccess;
  }

  /**
   * The response to store, with the headers that the handler set. Filters set theirs again on a
   * replay.
   */
  StoredResponse finish(List<String> authorities) throws IOException {
    started = true;
    flushBuffer();
    Map<String, List<String>> headers = headers();
    headers
        .entrySet()
        .removeIf(
            header ->
                NOT_STORED.contains(header.getKey().toLowerCase(Locale.ROOT))
                    || header.getValue().equals(headersBefore.get(header.getKey())));
    byte[] stored = body.size() > storedSizeLimit ? null : body.readFrom(0).readAllBytes();
    return new StoredResponse(getStatus(), headers, stored, authorities);
  }

  /** Whether the handler has left the body to the container's error page. */
  boolean isError() {
    return errorStatus >= 400;
  }

  void send() throws IOException {
    if (isError()) {
      super.sendError(errorStatus, errorMessage);
    } else {
      real().setContentLengthLong(body.size());
      body.readFrom(0).transferTo(real().getOutputStream());
      real().flushBuffer();
    }
  }

  /**
   * Removes the handler's status and headers after a failure, such as the Location of an entity
   * that was rolled back.
   */
  void discard() {
    if (started) {
      super.reset();
      StoredResponse.setHeaders(headersBefore, real());
    }
  }

  private HttpServletResponse real() {
    return (HttpServletResponse) getResponse();
  }

  private Map<String, List<String>> headers() {
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    getHeaderNames().forEach(name -> headers.put(name, List.copyOf(getHeaders(name))));
    if (getContentType() != null) {
      headers.put(HttpHeaders.CONTENT_TYPE, List.of(getContentType()));
    }
    return headers;
  }

  @Override
  public ServletOutputStream getOutputStream() {
    if (!started) {
      started = true;
      if (getStatus() < 400) {
        beforeSuccess.run();
      }
    }
    return stream;
  }

  @Override
  public PrintWriter getWriter() throws IOException {
    if (writer == null) {
      String encoding = getCharacterEncoding();
      // This names it in the content type, as a container's writer does.
      setCharacterEncoding(encoding);
      // Without the BufferedWriter, a long string would be copied whole before it is encoded.
      writer =
          new PrintWriter(new BufferedWriter(new OutputStreamWriter(getOutputStream(), encoding)));
    }
    return writer;
  }

  @Override
  public void flushBuffer() {
    if (writer != null) {
      writer.flush();
    }
  }

  @Override
  public void resetBuffer() {
    flushBuffer();
    body.close();
  }

  @Override
  public void reset() {
    super.reset();
    resetBuffer();
    writer = null;
  }

  @Override
  public void sendError(int status) {
    sendError(status, null);
  }

  /** Spring MVC calls this for any {@code @ResponseStatus} with a reason, even for a 201. */
  @Override
  public void sendError(int status, @Nullable String message) {
    resetBuffer();
    setStatus(status);
    errorStatus = status;
    errorMessage = message;
  }

  @Override
  public void sendRedirect(String location) {
    sendRedirect(location, SC_FOUND, true);
  }

  @Override
  public void sendRedirect(String location, int status) {
    sendRedirect(location, status, true);
  }

  @Override
  public void sendRedirect(String location, boolean clearBuffer) {
    sendRedirect(location, SC_FOUND, clearBuffer);
  }

  @Override
  public void sendRedirect(String location, int status, boolean clearBuffer) {
    if (clearBuffer) {
      resetBuffer();
    }
    setStatus(status);
    setHeader(HttpHeaders.LOCATION, location);
  }

  /** A session's id in a URL would be replayed, as its cookie is not. */
  @Override
  public String encodeURL(String url) {
    return url;
  }

  @Override
  public String encodeRedirectURL(String url) {
    return url;
  }

  @Override
  public void close() {
    body.close();
  }

  /** Closing it keeps the body. */
  private final class Output extends ServletOutputStream {
    @Override
    public void write(int oneByte) {
      body.write(oneByte);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      body.write(bytes, offset, length);
    }

    @Override
    public boolean isReady() {
      return true;
    }

    @Override
    public void setWriteListener(WriteListener listener) {
      throw BufferedRequest.notAsync();
    }
  }
}
