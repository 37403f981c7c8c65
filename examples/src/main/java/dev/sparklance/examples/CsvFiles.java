package dev.sparklance.examples;

import static org.apache.spark.sql.functions.bool_and;
import static org.apache.spark.sql.functions.bool_or;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.translate;

import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import java.io.IOException;
import java.io.StringReader;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Reads CSV as spreadsheets save it, or says why its first line is no header. */
final class CsvFiles {
  private static final int LINES_LOOKED_AT = 100;

  private static final String LEADING_ZERO = "^0\\d";
  private static final String DECIMAL_COMMA = "^[-+]?(0|[1-9]\\d*)(,\\d+)?$";

  /** The first records of a file, as one separator splits them. */
  private record Layout(char separator, List<String[]> records) {
    static Layout of(char separator, List<String> lines) {
      CsvParserSettings settings = new CsvParserSettings();
      settings.getFormat().setDelimiter(separator);
      settings.getFormat().setLineSeparator("\n");
      settings.setCommentProcessingEnabled(false);
      settings.setMaxCharsPerColumn(-1);
      settings.setMaxColumns(lines.stream().mapToInt(String::length).sum() + 1);
      return new Layout(
          separator, new CsvParser(settings).parseAll(new StringReader(String.join("\n", lines))));
    }

    String[] header() {
      return records.get(0);
    }

    /** The number of fields in most records. */
    int width() {
      return records.stream()
          .collect(Collectors.groupingBy(fields -> fields.length, Collectors.counting()))
          .entrySet()
          .stream()
          .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry::getKey))
          .orElseThrow()
          .getKey();
    }

    boolean splitsHeaderLikeRows() {
      return width() > 1 && header().length == width();
    }

    boolean hasValuesIn(int column) {
      return records.stream().anyMatch(fields -> fields.length > column && fields[column] != null);
    }
  }

  private CsvFiles() {}

  /** {@code usual} is the separator that the files' names suggest. */
  static Dataset<Row> read(SparkSession spark, String path, char usual) throws IOException {
    char separator = separator(spark, path, usual);
    Dataset<Row> text = reader(spark, separator).csv(path);
    StructType inferred = reader(spark, separator).option("inferSchema", true).csv(path).schema();
    // As a number, the postcode 01067 would become 1067.
    List<String> codes =
        where(
            text, named(inferred, NumericType.class), value -> bool_or(value.rlike(LEADING_ZERO)));
    StructType schema = new StructType();
    for (StructField field : inferred.fields()) {
      schema =
          schema.add(
              field.name(), codes.contains(field.name()) ? DataTypes.StringType : field.dataType());
    }
    Dataset<Row> rows = reader(spark, separator).schema(schema).csv(path);
    // Spreadsheets separate by semicolons where the comma is the decimal mark.
    List<String> texts = separator == ';' ? named(inferred, StringType.class) : List.of();
    for (String name : where(text, texts, value -> bool_and(value.rlike(DECIMAL_COMMA)))) {
      rows = rows.withColumn(name, translate(column(name), ",", ".").cast("double"));
    }
    // A spreadsheet saves an empty row as bare separators.
    return rows.where(
        Arrays.stream(text.columns())
            .map(name -> column(name).isNotNull())
            .reduce(Column::or)
            .orElse(lit(true)));
  }

  private static char separator(SparkSession spark, String path, char usual) throws IOException {
    List<String> lines =
        spark.read().textFile(path).where("value RLIKE '[^\\\\s]'").takeAsList(LINES_LOOKED_AT);
    if (lines.isEmpty()) {
      return usual;
    }
    // Of equals, the first wins.
    Layout layout =
        Stream.of(usual, ';', '\t', ',', '|')
            .map(separator -> Layout.of(separator, lines))
            .max(Comparator.comparing(Layout::splitsHeaderLikeRows).thenComparing(Layout::width))
            .orElseThrow();
    String[] header = layout.header();
    String start = "%s starts with '%s'".formatted(path, StringUtils.abbreviate(lines.get(0), 60));
    if (header.length != layout.width() || lines.get(0).matches("sep=.")) {
      throw new IOException(
          "%s, which is no header for rows of %d fields separated by '%s'. Remove any title or other line above the header, and put quotes around values that hold the separator."
              .formatted(start, layout.width(), layout.separator()));
    }
    // The first column may be an index without a name.
    for (int i = 1; i < header.length; i++) {
      if (header[i] == null && layout.hasValuesIn(i)) {
        throw new IOException(
            "%s, which gives column %d no name. Remove any title or other line above the header, or name the column."
                .formatted(start, i + 1));
      }
    }
    return layout.separator();
  }

  private static DataFrameReader reader(SparkSession spark, char separator) {
    return InputFiles.strict(spark)
        .option("sep", String.valueOf(separator))
        .option("header", true)
        .option("multiLine", true)
        .option("escape", "\"")
        .option("ignoreLeadingWhiteSpace", true)
        .option("ignoreTrailingWhiteSpace", true);
  }

  private static List<String> named(StructType schema, Class<? extends DataType> type) {
    return Arrays.stream(schema.fields())
        .filter(field -> type.isInstance(field.dataType()))
        .map(StructField::name)
        .toList();
  }

  /** Those of the named columns for which an aggregate is true. */
  private static List<String> where(
      Dataset<Row> rows, List<String> names, UnaryOperator<Column> aggregate) {
    if (names.isEmpty()) {
      return names;
    }
    Row answers =
        rows.select(names.stream().map(CsvFiles::column).map(aggregate).toArray(Column[]::new))
            .first();
    return IntStream.range(0, names.size())
        .filter(i -> Boolean.TRUE.equals(answers.get(i)))
        .mapToObj(names::get)
        .toList();
  }

  private static Column column(String name) {
    return new Column(QuotingUtils.quoteIdentifier(name));
  }
}
