package dev.sparklance.search.join;

import dev.sparklance.engine.index.IndexEntry;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.scan.ReadSpec;
import dev.sparklance.scan.SchemaDrift;
import dev.sparklance.scan.TableSource;
import dev.sparklance.scan.TableState;
import dev.sparklance.schema.Declarations;
import dev.sparklance.schema.TypeSpec;
import dev.sparklance.search.HitRows;
import dev.sparklance.search.RowFilter;
import dev.sparklance.search.SearchKind;
import dev.sparklance.search.SearchTable;
import dev.sparklance.search.VectorSearch;
import dev.sparklance.search.Wanted;
import dev.sparklance.spark.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Inline;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a {@code knn_join} in a logical plan, as a function from a query's vector and keys to
 * the array of its nearest rows. Spark so optimizes the join as it does {@code inline}. The
 * function is never called, since {@link PlanKnnJoin} replaces it.
 */
public final class Neighbours implements ScalarFunction<ArrayData> {
  private static final long serialVersionUID = 1;

  /** The join on the version that one query reads. */
  record Planned(
      TableState table, RowFilter.Planned filter, VectorSearch search, ReadSpec stored) {}

  private final transient TableSource source;
  private final Map<String, String> options;
  private final JoinKeys keys;
  private final DataType queryType;
  private final StructType columns;
  private final transient @Nullable Planned planned;

  private Neighbours(
      TableSource source,
      Map<String, String> options,
      JoinKeys keys,
      DataType queryType,
      StructType columns,
      @Nullable Planned planned) {
    this.source = source;
    this.options = Map.copyOf(options);
    this.keys = keys;
    this.queryType = queryType;
    this.columns = columns;
    this.planned = planned;
  }

  /**
   * The generator of the rows for each query. It checks all that needs no job.
   *
   * @param queryKeys the queries' columns that a row must share, under the same names
   */
  public static Inline generator(
      TableSource source,
      Map<String, String> options,
      Attribute vector,
      List<Attribute> queryKeys) {
    TableState table = source.state(options);
    VectorSearch search = VectorSearch.of(table, RowFilter.NONE);
    declaredDimension(vector).ifPresent(search::requireDimension);
    if (!queryKeys.isEmpty() && table.options().given(SearchSettings.REFINE_FACTOR).isPresent()) {
      throw Refusal.invalidArgument(
          table.snapshot().table(),
          "with 'on', every candidate gets its true distance. Leave out refine_factor.");
    }
    JoinKeys keys = JoinKeys.of(table, queryKeys);
    List<Expression> operands = new ArrayList<>();
    // Spark would call the function if all its operands became constants, which this one never
    // does.
    operands.add(new BoundReference(0, DataTypes.NullType, true));
    operands.add(vector);
    IntStream.range(0, queryKeys.size())
        .forEach(i -> operands.add(JoinKeys.cast(queryKeys.get(i), keys.types().get(i))));
    return new Neighbours(
            source,
            options,
            keys,
            vector.dataType(),
            SearchTable.withResult(table, SearchKind.VECTOR),
            null)
        .on(operands);
  }

  /** The function that a plan generates its rows by, if it is a {@code knn_join}. */
  public static Optional<Neighbours> of(LogicalPlan plan) {
    return plan instanceof Generate join
            && join.generator() instanceof Inline inline
            && inline.child() instanceof ApplyFunctionExpression apply
            && apply.function() instanceof Neighbours neighbours
        ? Optional.of(neighbours)
        : Optional.empty();
  }

  /** The join on the version that the query being planned reads, with only the needed columns. */
  public Generate plan(Generate join, AttributeSet needed) {
    if (planned != null) {
      return join;
    }
    List<Attribute> all = Scala.list(join.generatorOutput());
    // The distance, which is last, costs nothing and keeps the rows from being empty.
    List<Integer> kept =
        IntStream.range(0, all.size())
            .filter(i -> i == all.size() - 1 || needed.contains(all.get(i)))
            .boxed()
            .toList();
    StructType wanted =
        new StructType(kept.stream().map(i -> columns.fields()[i]).toArray(StructField[]::new));
    TableState table = source.state(options);
    SchemaDrift.requireReadable(table.snapshot(), keys.columns(), table.options());
    RowFilter.Planned filter = RowFilter.plan(table);
    Planned plan =
        new Planned(
            table,
            filter,
            VectorSearch.of(table, filter.lancesPart()),
            HitRows.of(table, wanted, SearchKind.VECTOR).stored());
    return new Generate(
        new Neighbours(source, options, keys, queryType, wanted, plan).on(operands(join)),
        join.unrequiredChildIndex(),
        join.outer(),
        join.qualifier(),
        Scala.seq(kept.stream().map(all::get).toList()),
        join.child());
  }

  /** A join's query vector, and then its keys. */
  static List<Expression> queryOf(Generate join) {
    List<Expression> operands = operands(join);
    return List.copyOf(operands.subList(1, operands.size()));
  }

  Planned planned() {
    return Objects.requireNonNull(planned, "Spark has not optimized this knn_join");
  }

  JoinKeys keys() {
    return keys;
  }

  @Override
  public DataType[] inputTypes() {
    return Stream.concat(Stream.of(DataTypes.NullType, queryType), keys.types().stream())
        .toArray(DataType[]::new);
  }

  @Override
  public DataType resultType() {
    return DataTypes.createArrayType(columns, false);
  }

  @Override
  public boolean isResultNullable() {
    return false;
  }

  @Override
  public String name() {
    return "knn_join";
  }

  @Override
  public String toString() {
    if (planned == null) {
      return name();
    }
    VectorSearch search = planned.search();
    return "%s(Lance version %d, %s, %s, On: %s, Filter: %s, ReadSchema: %s)"
        .formatted(
            name(),
            planned.table().snapshot().version(),
            search.describe(
                VectorSearch.suitedIndex(search.exact(), search.field()).map(IndexEntry::name)),
            Wanted.of(planned.table().options()),
            List.of(keys.columns().fieldNames()),
            planned.filter(),
            columns.simpleString());
  }

  private Inline on(List<Expression> operands) {
    return new Inline(new ApplyFunctionExpression(this, Scala.seq(operands)));
  }

  private static List<Expression> operands(Generate join) {
    return Scala.list(((Inline) join.generator()).child().children());
  }

  /** A column of a Lance table carries its type. */
  private static OptionalInt declaredDimension(Attribute vector) {
    return Declarations.byColumn(DataTypeUtils.fromAttributes(Scala.seq(List.of(vector))))
        .values()
        .stream()
        .map(TypeSpec::parse)
        .filter(type -> type.word().matches("(multi)?vector"))
        .mapToInt(type -> Integer.parseInt(type.arguments().get(0).word()))
        .findFirst();
  }
}
