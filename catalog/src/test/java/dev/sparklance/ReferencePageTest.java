package dev.sparklance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.catalog.blob.BlobExtensions;
import dev.sparklance.catalog.function.ChangesFunction;
import dev.sparklance.catalog.function.SearchFunctions;
import dev.sparklance.catalog.function.Signature;
import dev.sparklance.catalog.procedure.Procedures;
import dev.sparklance.error.ErrorCondition;
import dev.sparklance.metadata.MetadataTable;
import dev.sparklance.testing.LanceTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** docs/reference.md is made from the declarations of what it lists. */
class ReferencePageTest extends LanceTest {
  private static final Path PAGE = Path.of("../docs/reference.md");

  private static final String TEMPLATE =
      """
      # Reference

      Every procedure, function, metadata table and error condition. This page is generated from their
      declarations. Wherever an argument is `table`, it takes a table's name or its path.

      ## Procedures

      Call one as `CALL cat.system.compact('t')`, or as `CALL lance.system.compact('/data/t.lance')`.
      Arguments go by position, or by name as in `retain_last => 3`. Those in *italics* may be left out.
      [Schema changes](schema-changes.md) and [Maintenance](maintenance.md) show them at work.

      | Procedure | Does | Arguments | Result |
      | --- | --- | --- | --- |
      %s
      ## Functions

      All but `blob_range` go in a FROM clause. [Search](search.md), [Streaming](streaming.md) and
      [Types](types.md#blobs) explain their arguments.

      | Function | Does | More arguments, by name | Returns |
      | --- | --- | --- | --- |
      %s
      ## Metadata tables

      Read one as `SELECT * FROM cat.t.history`, or for a path with the option `metadata_table`.

      | Table | Holds | Columns |
      | --- | --- | --- |
      %s
      ## Errors

      The connector's errors are `SparkThrowable`s, so a program can tell them apart by `getCondition()`.
      Errors that Spark raises itself, such as that of a missing table in a catalog, have Spark's conditions.

      | Condition | SQLSTATE | Means |
      | --- | --- | --- |
      %s\
      """;

  @Test
  void thePageIsCurrent() throws IOException {
    String current =
        TEMPLATE.formatted(
            table(
                Procedures.declarations().stream()
                    .map(
                        each ->
                            List.of(
                                code(each.name()),
                                each.description(),
                                columns(each.parameters(), true),
                                columns(each.result(), false)))),
            table(
                functions()
                    .map(
                        each ->
                            List.of(
                                code(each.usage()),
                                each.description(),
                                each.named().stream()
                                    .map(ReferencePageTest::code)
                                    .collect(Collectors.joining(", ")),
                                each.result()))),
            table(
                Arrays.stream(MetadataTable.values())
                    .map(
                        each ->
                            List.of(
                                code(each.toString()),
                                each.description(),
                                columns(each.columns(), false)))),
            table(
                Arrays.stream(ErrorCondition.values())
                    .map(each -> List.of(code(each.id()), each.sqlState(), each.meaning()))));
    if (Boolean.getBoolean("updateDocs")) {
      Files.writeString(PAGE, current);
    }
    assertThat(Files.readString(PAGE))
        .as("run with -DupdateDocs=true to regenerate")
        .isEqualTo(current);
  }

  @Test
  void describeShowsTheParameters() {
    assertThat(String.join("\n", rows("DESCRIBE PROCEDURE cat.system.cleanup")))
        .contains(
            "table STRING, older_than TIMESTAMP (optional), retain_last INT (optional)",
            "bytes_removed BIGINT");
    assertThat(String.join("\n", rows("DESCRIBE FUNCTION text_search")))
        .contains("text_search(table, query [, k])");
  }

  private static Stream<Signature> functions() {
    return Stream.concat(
        SearchFunctions.signatures().stream(),
        Stream.of(ChangesFunction.SIGNATURE, BlobExtensions.BLOB_RANGE));
  }

  private static String table(Stream<List<String>> rows) {
    return rows.map(cells -> "| " + String.join(" | ", cells) + " |\n")
        .collect(Collectors.joining());
  }

  private static String columns(StructType fields, boolean marksOptional) {
    return Arrays.stream(fields.fields())
        .map(
            field ->
                (marksOptional && field.nullable() ? "*%s*" : "%s")
                    .formatted(code(field.name() + " " + field.dataType().sql())))
        .collect(Collectors.joining(", "));
  }

  private static String code(String text) {
    return "`" + text + "`";
  }
}
