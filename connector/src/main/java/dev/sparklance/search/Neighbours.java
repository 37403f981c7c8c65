package dev.sparklance.search;

import dev.sparklance.engine.index.SearchHit;
import dev.sparklance.option.SearchSettings;
import dev.sparklance.scan.TableSource;
import dev.sparklance.scan.TableState;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The function behind {@code knn_join}: from a query vector to the array of its nearest rows. */
public final class Neighbours implements ScalarFunction<ArrayData> {
  private static final long serialVersionUID = 1;

  private record Plan(VectorSearch search, HitRows rows, int k) implements Serializable {}

  private final transient TableSource source;
  private final Map<String, String> options;
  private final ArrayType queryType;
  private final StructType columns;
  private final @Nullable Plan plan;
  private transient @Nullable Function<List<SearchHit>, List<InternalRow>> fetcher;

  private Neighbours(
      TableSource source,
      Map<String, String> options,
      ArrayType queryType,
      StructType columns,
      @Nullable Plan plan) {
    this.source = source;
    this.options = Map.copyOf(options);
    this.queryType = queryType;
    this.columns = columns;
    this.plan = plan;
  }

  /** A function that has only its type, until it is {@link #planned}. */
  public static Neighbours in(
      TableSource source, Map<String, String> options, ArrayType queryType) {
    return new Neighbours(
        source,
        options,
        queryType,
        SearchTable.withResult(source.state(options), SearchKind.VECTOR),
        null);
  }

  public StructType columns() {
    return columns;
  }

  public boolean isPlanned() {
    return plan != null;
  }

  /** This function on the version that the query being planned reads, for only some columns. */
  public Neighbours planned(StructType wanted) {
    TableState table = source.state(options);
    int k = (int) Math.min(table.options().get(SearchSettings.K), table.snapshot().countRows());
    return new Neighbours(
        source,
        options,
        queryType,
        wanted,
        new Plan(
            VectorSearch.of(table, RowFilter.plan(table).run()),
            HitRows.of(table, wanted, SearchKind.VECTOR),
            k));
  }

  @Override
  public ArrayData produceResult(InternalRow input) {
    Plan planned = plan;
    if (planned == null) {
      // The optimizer folds a constant query before the function is planned.
      return planned(columns).produceResult(input);
    }
    if (input.isNullAt(0) || planned.k() == 0) {
      return new GenericArrayData(new Object[0]);
    }
    if (fetcher == null) {
      fetcher = planned.rows().fetcher();
    }
    float[][] query = planned.search().check(QueryVectors.of(input.getArray(0), queryType));
    return new GenericArrayData(
        fetcher
            .apply(planned.search().find(query, planned.k(), SearchLocation.IN_THIS_THREAD))
            .toArray());
  }

  @Override
  public DataType[] inputTypes() {
    return new DataType[] {queryType};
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
    return plan == null
        ? name()
        : "%s(%s, %s)".formatted(name(), plan.search(), columns.simpleString());
  }
}
