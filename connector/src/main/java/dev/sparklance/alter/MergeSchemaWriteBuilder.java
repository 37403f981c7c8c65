package dev.sparklance.alter;

import dev.sparklance.commit.AppendRows;
import dev.sparklance.commit.Committer;
import dev.sparklance.engine.FileSpec;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.read.TableState;
import dev.sparklance.schema.Compression;
import dev.sparklance.schema.SchemaRules;
import dev.sparklance.write.LanceWrite;
import dev.sparklance.write.WriteOptions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * An append that adds the DataFrame's new columns. The rows are written first, so a job that fails
 * changes nothing. Lance cannot do both in one version, so the columns come one before the rows.
 */
public final class MergeSchemaWriteBuilder implements SupportsTruncate {
  private final TableState table;
  private final LogicalWriteInfo info;

  public MergeSchemaWriteBuilder(TableState table, LogicalWriteInfo info) {
    this.table = table;
    this.info = info;
  }

  @Override
  public WriteBuilder truncate() {
    throw table
        .snapshot()
        .table()
        .refusal("mergeSchema applies only to an append. Use overwriteSchema.");
  }

  @Override
  public Write build() {
    Snapshot base = table.snapshot();
    SchemaEdit edit = new SchemaEdit(table);
    Map<String, String> options = info.options().asCaseSensitiveMap();
    base.table()
        .check(
            () -> {
              addNew(edit, List.of(), table.columns(), info.schema(), options);
              SchemaRules.checkChanged(
                  base.schema().fields(), edit.schema().fields(), base.format());
            });
    WriteOptions.checkAppend(base, edit.schema(), table.options(), options);
    StructType merged =
        CharVarcharUtils.replaceCharVarcharWithStringInSchema(edit.types().schema(edit.schema()))
            .asNullable();
    FileSpec files =
        new FileSpec(
            base.table(),
            Compression.apply(edit.schema(), table.options()),
            base.format(),
            table.options());
    return LanceWrite.reshaping(
        files,
        info.schema(),
        merged,
        written -> {
          try {
            edit.commit("alter");
          } catch (RuntimeException e) {
            TableDirectory.discard(base.table(), written);
            throw e;
          }
          return Committer.commit(new AppendRows(base, files, written), table.options());
        });
  }

  private static void addNew(
      SchemaEdit edit,
      List<String> path,
      DataType stored,
      DataType given,
      Map<String, String> options) {
    if (stored instanceof ArrayType array && given instanceof ArrayType other) {
      addNew(edit, below(path, "element"), array.elementType(), other.elementType(), options);
    } else if (stored instanceof MapType map && given instanceof MapType other) {
      addNew(edit, below(path, "value"), map.valueType(), other.valueType(), options);
    } else if (stored instanceof StructType struct && given instanceof StructType other) {
      for (StructField field : other.asNullable().fields()) {
        Optional<StructField> known =
            Arrays.stream(struct.fields())
                .filter(each -> each.name().equalsIgnoreCase(field.name()))
                .findFirst();
        if (known.isPresent()) {
          addNew(
              edit,
              below(path, known.get().name()),
              known.get().dataType(),
              field.dataType(),
              options);
        } else {
          edit.add(
              path, new StructType().add(field), declarationsUnder(path, field.name(), options));
        }
      }
    }
  }

  /** The options about one new field, as they would read if it were a top-level column. */
  private static Map<String, String> declarationsUnder(
      List<String> path, String name, Map<String, String> options) {
    String prefix = String.join(".", below(path, name)) + ".";
    return options.entrySet().stream()
        .filter(option -> option.getKey().regionMatches(true, 0, prefix, 0, prefix.length()))
        .collect(
            Collectors.toMap(
                option -> name + "." + option.getKey().substring(prefix.length()),
                Map.Entry::getValue));
  }

  private static List<String> below(List<String> path, String step) {
    return Stream.concat(path.stream(), Stream.of(step)).toList();
  }
}
