package dev.smartid.spring.internal.idempotency;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.multipart.MultipartRequest;
import org.springframework.web.util.WebUtils;

/** What a request asks for, without what a client may spell differently when it sends it again. */
final class Fingerprint {
  private static final JSON READER =
      JSON.builder()
          .enable(JSON.Feature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JSON.Feature.USE_DEFERRED_MAPS)
          .build();

  /** Spring Security masks the token anew for each page. */
  private static final String CSRF = "_csrf";

  private Fingerprint() {}

  /**
   * Takes the key as a salt, as the table does not hold it and a body may hold a secret.
   *
   * @param anonymous whether the caller is unknown. The application may know it all the same, so a
   *     request with other credentials is another request.
   */
  static String of(BufferedRequest request, String key, boolean anonymous) throws IOException {
    Digest digest = new Digest();
    digest.add(key);
    if (anonymous) {
      digest.add(request.getHeader("Authorization"));
      digest.add(request.getHeader("X-API-Key"));
      digest.add(request.getRequestedSessionId());
    }
    Map<String, List<String>> parameters = new TreeMap<>();
    request
        .getParameterMap()
        .forEach((name, values) -> parameters.put(name, Arrays.asList(values)));
    parameters.remove(CSRF);
    addTree(digest, parameters);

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

  private static void addFiles(Digest digest, MultipartRequest request) throws IOException {
    for (List<MultipartFile> files : new TreeMap<>(request.getMultiFileMap()).values()) {
      for (MultipartFile file : files) {
        digest.add(file.getName());
        digest.add(file.getOriginalFilename());
        digest.add(file.getContentType());
        digest.add(file.getSize(), file.getInputStream());
      }
    }
  }

  private static void addBody(Digest digest, byte[] body, boolean json) throws IOException {
    Object tree = json ? parse(body) : null;
    if (tree != null) {
      addTree(digest, tree);
    } else {
      digest.add("bytes");
      digest.add(body.length, new ByteArrayInputStream(body));
    }
  }

  /** Null unless the body is one JSON value that any reader would understand alike. */
  private static @Nullable Object parse(byte[] body) {
    try (JsonParser parser = READER.getStreamingFactory().createParser(body)) {
      parser.enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
      Object tree = READER.anyFrom(parser);
      return parser.nextToken() == null ? tree : null;
    } catch (IOException | NumberFormatException malformed) {
      return null; // the handler's reader will say what is wrong
    }
  }

  private static void addTree(Digest digest, @Nullable Object node) {
    if (node instanceof Map<?, ?> members) {
      digest.add("object");
      digest.add(members.size());
      new TreeMap<Object, @Nullable Object>(members)
          .forEach(
              (name, value) -> {
                digest.add(name.toString());
                addTree(digest, value);
              });
    } else if (node instanceof List<?> items) {
      digest.add("array");
      digest.add(items.size());
      items.forEach(item -> addTree(digest, item));
    } else if (node instanceof Number) {
      digest.add("number");
      digest.add(
          canonical(node instanceof BigDecimal exact ? exact : new BigDecimal(node.toString())));
    } else {
      digest.add(node instanceof String ? "string" : "literal");
      digest.add(String.valueOf(node));
    }
  }

  /** Unlike stripTrailingZeros, this takes linear time and no exponent overflows. */
  private static String canonical(BigDecimal number) {
    String digits = number.unscaledValue().toString();
    String significant = StringUtils.trimTrailingCharacter(digits, '0');
    return number.signum() == 0
        ? "0"
        : significant + "e" + ((long) digits.length() - significant.length() - number.scale());
  }
}
