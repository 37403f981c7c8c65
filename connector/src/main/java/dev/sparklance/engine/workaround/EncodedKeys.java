package dev.sparklance.engine.workaround;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparklance.engine.Native;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.StorageKeys;
import dev.sparklance.storage.TableRef;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.slf4j.LoggerFactory;

/**
 * lance-core 7 leaves a URL's percent-encoding in an object's key, so it seeks "my lake/t" under
 * "my%20lake/t". Later clients do not. Their table would seem absent, and an append would start a
 * second one beside it.
 */
public final class EncodedKeys {
  /** What a URL's path makes of a space, of a few signs, and of all that is not ASCII. */
  private static final Pattern ENCODED =
      Pattern.compile("%(2[023]|3[CEF]|60|7[BD])|%[C-F][0-9A-F](%[89AB][0-9A-F]){1,3}");

  private static final Pattern TO_ENCODE = Pattern.compile("[ \"#<>?`{}\\P{ASCII}]");

  /** The options that OpenDAL would not follow. */
  private static final List<String> NATIVE_ONLY =
      List.of("aws_skip_signature", "aws_virtual_hosted_style_request", "proxy_url");

  private EncodedKeys() {}

  /** The name or path that lance-core stores under this key. */
  public static String decode(String key) {
    return ENCODED.matcher(key).replaceAll(escape -> Location.decode(escape.group()));
  }

  /** The key under which lance-core stores a path. */
  public static String encode(String path) {
    return TO_ENCODE
        .matcher(path)
        .replaceAll(
            sign ->
                HexFormat.of()
                    .withUpperCase()
                    .withPrefix("%")
                    .formatHex(sign.group().getBytes(UTF_8)));
  }

  public static boolean affects(Location location) {
    return !location.isLocal() && TO_ENCODE.matcher(decode(location.path())).find();
  }

  /** Refuses a place where we find no table, if another client has one there. */
  public static void requireNoOtherTable(TableRef table) {
    if (affects(table.location()) && table.location().scheme().equals("s3") && hasTable(table)) {
      throw Refusal.invalidLocation(
          table,
          "another client has a table at %s, but lance-core 7 cannot reach a key with a space or a character outside ASCII. Copy its objects to a path without those."
              .formatted(table.location()));
    }
  }

  /** Lance's other S3 client, OpenDAL, takes a root directory as it is. */
  private static boolean hasTable(TableRef table) {
    Map<String, String> options = table.storageMap();
    if (StorageKeys.choosesAny(options, NATIVE_ONLY)) {
      return false;
    }
    String endpoint = options.get("aws_endpoint_url_s3");
    if (endpoint != null) {
      options.put(StorageKeys.ENDPOINT, endpoint);
    }
    options.putAll(Map.of("use_opendal", "true", "root", decode(table.location().path())));
    try {
      Dataset.open()
          .allocator(Native.allocator())
          .uri("s3://" + table.location().authority() + "/")
          .readOptions(new ReadOptions.Builder().setStorageOptions(options).build())
          .build()
          .close();
      return true;
    } catch (Exception e) {
      LoggerFactory.getLogger(EncodedKeys.class)
          .debug("Found no other client's table at {}", table, table.storage().hiddenIn(e));
      return false;
    }
  }
}
