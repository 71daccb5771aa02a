package dev.smartid.spring;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import java.io.Serial;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.deser.std.StdScalarDeserializer;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.std.ToStringSerializer;

/**
 * Makes Jackson 3 read and write a {@link SmartId} as a string, also as a map's key. Spring Boot's
 * mapper has it, as does one that finds its modules.
 */
public final class SmartIdJacksonModule extends SimpleModule {
  @Serial private static final long serialVersionUID = 1L;

  /** Creates the module. */
  public SmartIdJacksonModule() {
    super("smartid");
    addSerializer(SmartId.class, ToStringSerializer.instance);
    addDeserializer(SmartId.class, new ValueReader());
    addKeyDeserializer(SmartId.class, new KeyReader());
  }

  private static SmartId parse(String text, DeserializationContext context) {
    try {
      return SmartId.parse(text);
    } catch (InvalidSmartIdException e) {
      throw refusal(e, context);
    }
  }

  private static JacksonException refusal(
      InvalidSmartIdException cause, DeserializationContext context) {
    return MismatchedInputException.from(context.getParser(), SmartId.class, cause.getMessage())
        .withCause(cause);
  }

  private static final class ValueReader extends StdScalarDeserializer<SmartId> {
    ValueReader() {
      super(SmartId.class);
    }

    @Override
    public SmartId deserialize(JsonParser parser, DeserializationContext context) {
      if (!parser.hasToken(JsonToken.VALUE_STRING)) {
        throw refusal(
            new InvalidSmartIdException("An id must be a string, such as \"message@123\"."),
            context);
      }
      return parse(parser.getString(), context);
    }
  }

  private static final class KeyReader extends KeyDeserializer {
    @Override
    public SmartId deserializeKey(String key, DeserializationContext context) {
      return parse(key, context);
    }
  }
}
