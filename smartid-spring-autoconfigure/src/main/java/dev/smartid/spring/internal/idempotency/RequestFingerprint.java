package dev.smartid.spring.internal.idempotency;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.multipart.MultipartRequest;
import org.springframework.web.util.WebUtils;

/** A hash of what a request asks for. It ignores what a client may write differently in a retry. */
final class RequestFingerprint {

  /** Spring Security masks the token anew for each page. */
  private static final String CSRF = "_csrf";

  private RequestFingerprint() {}

  /**
   * Takes the key as a salt, as the table does not hold it and a body may hold a secret.
   *
   * @param anonymous whether the caller is unknown. The application may know it all the same, so a
   *     request with other credentials is another request.
   */
  static String of(BufferedRequest request, String key, boolean anonymous) throws IOException {
    Sha256 digest = new Sha256();
    digest.add(key);
    if (anonymous) {
      digest.add(request.getHeader("Authorization"));
      digest.add(request.getHeader("X-API-Key"));
      digest.add(request.getRequestedSessionId());
    }
    Map<String, String[]> parameters = new TreeMap<>(request.getParameterMap());
    parameters.remove(CSRF);
    digest.add(parameters.size());
    parameters.forEach(
        (name, values) -> {
          digest.add(name);
          digest.add(values.length);
          Arrays.stream(values).forEach(digest::add);
        });
    String type =
        Objects.toString(request.getContentType(), "")
            .split(";", 2)[0]
            .strip()
            .toLowerCase(Locale.ROOT);
    digest.add(type);
    MultipartRequest multipart = WebUtils.getNativeRequest(request, MultipartRequest.class);
    if (multipart != null) {
      addFiles(digest, multipart);
    } else {
      addBody(digest, request.body(), type.endsWith("/json") || type.endsWith("+json"));
    }
    return digest.hex();
  }

  private static void addFiles(Sha256 digest, MultipartRequest request) throws IOException {
    for (List<MultipartFile> files : new TreeMap<>(request.getMultiFileMap()).values()) {
      for (MultipartFile file : files) {
        digest.add(file.getName());
        digest.add(file.getOriginalFilename());
        digest.add(file.getContentType());
        digest.add(file.getSize(), file.getInputStream());
      }
    }
  }

  private static void addBody(Sha256 digest, SpillBuffer body, boolean json) throws IOException {
    String document = json ? JsonHash.of(body.readFrom(0)) : null;
    digest.add(document);
    if (document == null) {
      digest.add(body.size(), body.readFrom(0));
    }
  }
}
