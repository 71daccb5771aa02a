package dev.smartid.spring.internal.idempotency;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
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
final class RequestFingerprint {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .build();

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

  private static void addBody(Sha256 digest, byte[] body, boolean json) throws IOException {
    String document = json ? digestOfJson(body) : null;
    digest.add(document);
    if (document == null) {
      digest.add(body.length, new ByteArrayInputStream(body));
    }
  }

  /** Null unless the body is one JSON value that any reader would understand alike. */
  private static @Nullable String digestOfJson(byte[] body) {
    try (JsonParser parser = JSON.createParser(body)) {
      if (parser.nextToken() == null) {
        return null;
      }
      String document = digestOfValue(parser);
      return parser.nextToken() == null ? document : null;
    } catch (IOException | NumberFormatException malformed) {
      return null; // the handler's reader will say what is wrong
    }
  }

  private static String digestOfValue(JsonParser parser) throws IOException {
    Sha256 digest = new Sha256();
    addValue(digest, parser);
    return digest.hex();
  }

  /** It builds no tree, which can take 30 times the memory of its text. */
  private static void addValue(Sha256 digest, JsonParser parser) throws IOException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_OBJECT) {
      Map<String, String> members = new TreeMap<>();
      while (parser.nextToken() != JsonToken.END_OBJECT) {
        String name = parser.currentName();
        parser.nextToken();
        members.put(name, digestOfValue(parser));
      }
      digest.add("object");
      digest.add(members.size());
      members.forEach(
          (name, value) -> {
            digest.add(name);
            digest.add(value);
          });
    } else if (token == JsonToken.START_ARRAY) {
      digest.add("array");
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        addValue(digest, parser);
      }
      digest.add("end");
    } else if (token.isNumeric()) {
      digest.add("number");
      digest.add(canonical(parser.getDecimalValue()));
    } else {
      digest.add(token == JsonToken.VALUE_STRING ? "string" : "literal");
      digest.add(parser.getText());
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
