package dev.sparklance.partition.rule;

import dev.sparklance.layout.PartitionField;
import dev.sparklance.layout.PartitionFunction;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Stands in for a relation's catalog, which is where Spark looks up the transforms that a scan is
 * grouped by.
 */
record TransformCatalog(String name) implements FunctionCatalog {

  private record Unbound(PartitionField.Kind kind) implements UnboundFunction {

    @Override
    public BoundFunction bind(StructType arguments) {
      return new PartitionFunction(kind, arguments.fields()[arguments.size() - 1].dataType());
    }

    @Override
    public String name() {
      return kind.toString();
    }

    @Override
    public String description() {
      return "The partition transform " + kind;
    }
  }

  @Override
  public void initialize(String catalog, CaseInsensitiveStringMap options) {}

  @Override
  public Identifier[] listFunctions(String[] namespace) {
    return new Identifier[0];
  }

  @Override
  public UnboundFunction loadFunction(Identifier function) {
    return new Unbound(PartitionField.Kind.named(function.name()).orElseThrow());
  }
}
