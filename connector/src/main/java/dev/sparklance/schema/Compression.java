package dev.sparklance.schema;

import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.types.pojo.Field;

/** Lance reads a column's compression from its field metadata. */
public final class Compression {
  private static final String SCHEME = "lance-encoding:compression";
  private static final String LEVEL = "lance-encoding:compression-level";
  private static final String BYTE_STREAM_SPLIT = "lance-encoding:bss";

  private Compression() {}

  /** The schema with the compression that the options ask for, if they ask for any. */
  public static TableSchema apply(TableSchema schema, Options options) {
    Optional<String> scheme = options.find(Settings.COMPRESSION);
    if (scheme.isEmpty()) {
      return schema;
    }
    UnaryOperator<Field> compress =
        field ->
            Fields.withMetadata(
                field,
                metadata -> {
                  metadata.keySet().removeAll(Set.of(SCHEME, LEVEL, BYTE_STREAM_SPLIT));
                  // Lance's own "none" also turns off bit packing, which doubles a table's size.
                  if (!scheme.get().equals("none")) {
                    metadata.put(SCHEME, scheme.get());
                    // Splitting saves nothing on decimals and integers, and slows their scan.
                    metadata.put(BYTE_STREAM_SPLIT, "off");
                    options
                        .find(Settings.COMPRESSION_LEVEL)
                        .ifPresent(level -> metadata.put(LEVEL, level.toString()));
                  }
                });
    return schema.withFields(
        schema.fields().stream()
            .map(field -> Fields.isBlob(field) ? field : Fields.transform(field, compress))
            .toList());
  }
}
