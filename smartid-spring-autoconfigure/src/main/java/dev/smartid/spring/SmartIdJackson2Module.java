package dev.smartid.spring;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.deser.std.StdScalarDeserializer;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import java.io.IOException;
import java.io.Serial;

/**
 * Makes Jackson 2 read and write a {@link SmartId} as a string, also as a map's key. Spring Boot's
 * mapper has it, as does one that finds its modules.
 */
public final class SmartIdJackson2Module extends SimpleModule {
  @Serial private static final long serialVersionUID = 1L;

  /** Creates the module. */
  public SmartIdJackson2Module() {
    super("smartid");
    addSerializer(SmartId.class, ToStringSerializer.instance);
    addDeserializer(SmartId.class, new ValueReader());
    addKeyDeserializer(SmartId.class, new KeyReader());
  }

  private static SmartId parse(String text, DeserializationContext context) throws IOException {
    try {
      return SmartId.parse(text);
    } catch (InvalidSmartIdException e) {
      throw refusal(e, context);
    }
  }

  private static JsonMappingException refusal(
      InvalidSmartIdException cause, DeserializationContext context) {
    return MismatchedInputException.from(context.getParser(), SmartId.class, cause.getMessage())
        .withCause(cause);
  }

  private static final class ValueReader extends StdScalarDeserializer<SmartId> {
    ValueReader() {
      super(SmartId.class);
    }

    @Override
    public SmartId deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      if (!parser.hasToken(JsonToken.VALUE_STRING)) {
        throw refusal(
            new InvalidSmartIdException("An id must be a string, such as \"message@123\"."),
            context);
      }
      return parse(parser.getText(), context);
    }
  }

  private static final class KeyReader extends KeyDeserializer {
    @Override
    public SmartId deserializeKey(String key, DeserializationContext context) throws IOException {
      return parse(key, context);
    }
  }
}
