package dev.sparklance.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sparklance.error.Refusal;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * JSONB, the form in which Lance stores JSON. lance-core converts only top-level columns, and
 * rounds numbers as it does. A container is a header with its kind and length, an entry with the
 * kind and size of each member (an object's keys first, sorted), and then the members.
 */
public final class Jsonb {
  private static final int SCALAR = 0x2000_0000;
  private static final int OBJECT = 0x4000_0000;
  private static final int ARRAY = 0x8000_0000;
  private static final int LENGTH_MASK = 0x0FFF_FFFF;

  private static final int NULL = 0;
  private static final int STRING = 1;
  private static final int NUMBER = 2;
  private static final int FALSE = 3;
  private static final int TRUE = 4;
  private static final int CONTAINER = 5;

  private static final byte ZERO = 0x00;
  private static final byte SIGNED = 0x40;
  private static final byte UNSIGNED = 0x50;
  private static final byte DOUBLE = 0x60;
  private static final byte DECIMAL = 0x70;

  /** lance-core renders JSON recursively, on a small stack. */
  private static final int MAX_DEPTH = 200;

  private static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(MAX_DEPTH)
                          .maxStringLength(LENGTH_MASK)
                          .build())
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .build())
          .enable(
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  private record Member(int kind, byte[] bytes) {}

  private Jsonb() {}

  /** Throws {@link Refusal} if the text is not JSON, or cannot be stored exactly. */
  public static byte[] fromText(String text) {
    try {
      Member root = member(MAPPER.readTree(text));
      return root.kind() == CONTAINER ? root.bytes() : container(SCALAR, List.of(root));
    } catch (JsonProcessingException e) {
      throw Refusal.invalidValue("it is not valid JSON (" + e.getOriginalMessage() + ")")
          .causedBy(e);
    }
  }

  public static String toText(byte[] jsonb) {
    return read(ByteBuffer.wrap(jsonb)).toString();
  }

  private static Member member(JsonNode node) {
    return switch (node.getNodeType()) {
      case NULL -> new Member(NULL, new byte[0]);
      case BOOLEAN -> new Member(node.booleanValue() ? TRUE : FALSE, new byte[0]);
      case STRING -> string(node.textValue());
      case NUMBER -> new Member(NUMBER, number(node));
      case ARRAY ->
          new Member(
              CONTAINER,
              container(
                  ARRAY | node.size(),
                  StreamSupport.stream(node.spliterator(), false).map(Jsonb::member).toList()));
      case OBJECT -> {
        List<String> keys =
            node.properties().stream()
                .map(Map.Entry::getKey)
                .sorted(Comparator.comparing(key -> key.getBytes(UTF_8), Arrays::compareUnsigned))
                .toList();
        yield new Member(
            CONTAINER,
            container(
                OBJECT | keys.size(),
                Stream.concat(
                        keys.stream().map(Jsonb::string),
                        keys.stream().map(node::get).map(Jsonb::member))
                    .toList()));
      }
      default -> throw Refusal.invalidValue("it is not valid JSON (it is empty)");
    };
  }

  private static Member string(String text) {
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw Refusal.invalidValue("it escapes half of a surrogate pair");
    }
    return new Member(STRING, text.getBytes(UTF_8));
  }

  private static byte[] container(int header, List<Member> members) {
    long size = 4 + members.stream().mapToLong(member -> 4L + member.bytes().length).sum();
    if (size > LENGTH_MASK) {
      throw Refusal.invalidValue("it is larger than 256 MB");
    }
    ByteBuffer out = ByteBuffer.allocate((int) size).putInt(header);
    members.forEach(member -> out.putInt((member.kind() << 28) | member.bytes().length));
    members.forEach(member -> out.put(member.bytes()));
    return out.array();
  }

  private static byte[] number(JsonNode node) {
    if (node.isIntegralNumber()) {
      BigInteger value = node.bigIntegerValue();
      int bits = value.bitLength() + (value.signum() < 0 ? 1 : 0);
      if (bits <= Long.SIZE) {
        int width = bits == 0 ? 0 : bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8;
        byte[] all = ByteBuffer.allocate(Long.BYTES).putLong(value.longValue()).array();
        return ByteBuffer.allocate(1 + width)
            .put(width == 0 ? ZERO : value.signum() < 0 ? SIGNED : UNSIGNED)
            .put(all, Long.BYTES - width, width)
            .array();
      }
    }
    BigDecimal exact = node.decimalValue();
    double value = exact.doubleValue();
    if (Double.isInfinite(value)
        || new BigDecimal(value).round(new MathContext(exact.precision())).compareTo(exact) != 0) {
      throw Refusal.invalidValue(
          "Lance keeps a JSON number in 64 bits, which would change " + exact);
    }
    return ByteBuffer.allocate(1 + Double.BYTES).put(DOUBLE).putDouble(value).array();
  }

  private static JsonNode read(ByteBuffer in) {
    int header = in.getInt();
    int length = header & LENGTH_MASK;
    int kind = header & ~LENGTH_MASK;
    int[] entries = new int[kind == SCALAR ? 1 : kind == OBJECT ? 2 * length : length];
    Arrays.setAll(entries, i -> in.getInt());
    List<JsonNode> members = new ArrayList<>();
    for (int entry : entries) {
      members.add(read(entry >>> 28, in.slice(in.position(), entry & LENGTH_MASK)));
      in.position(in.position() + (entry & LENGTH_MASK));
    }
    if (kind != OBJECT) {
      return kind == SCALAR ? members.get(0) : MAPPER.createArrayNode().addAll(members);
    }
    ObjectNode object = MAPPER.createObjectNode();
    IntStream.range(0, length)
        .forEach(i -> object.set(members.get(i).textValue(), members.get(length + i)));
    return object;
  }

  private static JsonNode read(int kind, ByteBuffer bytes) {
    JsonNodeFactory nodes = MAPPER.getNodeFactory();
    return switch (kind) {
      case NULL -> nodes.nullNode();
      case FALSE, TRUE -> nodes.booleanNode(kind == TRUE);
      case STRING -> nodes.textNode(UTF_8.decode(bytes).toString());
      case NUMBER -> readNumber(bytes, nodes);
      case CONTAINER -> read(bytes);
      default -> throw Refusal.invalidValue("This JSON holds a value of the unknown kind " + kind);
    };
  }

  private static JsonNode readNumber(ByteBuffer bytes, JsonNodeFactory nodes) {
    byte kind = bytes.get();
    byte[] digits = new byte[bytes.remaining()];
    bytes.get(digits);
    return switch (kind) {
      case ZERO -> nodes.numberNode(0);
      case SIGNED -> nodes.numberNode(new BigInteger(digits));
      case UNSIGNED -> nodes.numberNode(new BigInteger(1, digits));
      case DOUBLE -> nodes.numberNode(ByteBuffer.wrap(digits).getDouble());
      case DECIMAL ->
          nodes.numberNode(
              new BigDecimal(
                  new BigInteger(digits, 0, digits.length - 1), digits[digits.length - 1]));
      // NaN and the infinities, which Lance renders so too.
      default -> nodes.nullNode();
    };
  }
}
