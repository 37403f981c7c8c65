package dev.sparklance.write.column;

import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.schema.Fields;
import dev.sparklance.storage.Location;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/** The rules for blobs that are given as URIs. */
public final class BlobUris {
  private BlobUris() {}

  /** Whether the options say that a column's values are URIs. */
  public static boolean names(Options options, String column) {
    return options.find(Settings.BLOB_URI_COLUMNS).orElse(List.of()).stream()
        .anyMatch(column::equalsIgnoreCase);
  }

  public static void check(Options options, List<Field> columns) {
    for (String name : options.find(Settings.BLOB_URI_COLUMNS).orElse(List.of())) {
      if (columns.stream()
          .noneMatch(field -> field.getName().equalsIgnoreCase(name) && Fields.isBlobV2(field))) {
        throw Refusal.invalidOption(
            "blob_uri_columns names '%s', which is not a top-level blob column of format 2.2. Leave it out."
                .formatted(name));
      }
    }
  }

  /** A task cannot tell what a relative path was relative to. */
  static Location parse(String uri) {
    if (!uri.matches("(?s)([A-Za-z][A-Za-z0-9+.-]*:)?/.*")) {
      throw Refusal.invalidValue("it is neither a URI nor an absolute path");
    }
    return uri.startsWith("/") ? Location.parse("file:" + uri) : Location.ofUrl(uri);
  }

  /** The URL by which Lance knows an object. */
  static String url(Location location) {
    return location.isLocal() ? location.localPath().toUri().toString() : location.uri();
  }
}
