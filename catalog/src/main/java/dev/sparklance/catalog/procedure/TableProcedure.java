package dev.sparklance.catalog.procedure;

import dev.sparklance.metadata.RowsTable;
import dev.sparklance.spark.Cluster;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.procedures.BoundProcedure;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;

/** A procedure whose first argument is a table, and which returns rows that say what it did. */
abstract class TableProcedure {
  private final String name;
  private final String description;
  private final StructType parameters;
  private final StructType result;

  /**
   * Both lists are DDL.
   *
   * @param parameters those after {@code table}; the ones that are NOT NULL are required
   */
  TableProcedure(String name, String description, String parameters, String result) {
    this.name = name;
    this.description = description;
    this.parameters =
        StructType.fromDDL(
            "table STRING NOT NULL" + (parameters.isEmpty() ? "" : ", " + parameters));
    this.result = StructType.fromDDL(result);
  }

  abstract List<Row> run(Arguments arguments);

  final String name() {
    return name;
  }

  final Procedures.Declaration declaration() {
    return new Procedures.Declaration(name, description, parameters, result);
  }

  final UnboundProcedure in(CatalogPlugin catalog) {
    // Spark would invoke one that is bound already without filling in its defaults.
    return new UnboundProcedure() {
      @Override
      public String name() {
        return name;
      }

      @Override
      public String description() {
        // DESCRIBE PROCEDURE shows nothing but the name and this.
        return declaration().toString();
      }

      @Override
      public BoundProcedure bind(StructType given) {
        return new Call(catalog);
      }
    };
  }

  private final class Call implements BoundProcedure {
    private final CatalogPlugin catalog;

    Call(CatalogPlugin catalog) {
      this.catalog = catalog;
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public String description() {
      return description;
    }

    @Override
    public ProcedureParameter[] parameters() {
      return Arrays.stream(parameters.fields())
          .map(
              field -> {
                ProcedureParameter.Builder parameter =
                    ProcedureParameter.in(field.name(), field.dataType());
                return (field.nullable() ? parameter.defaultValue("NULL") : parameter).build();
              })
          .toArray(ProcedureParameter[]::new);
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }

    @Override
    public Iterator<Scan> call(InternalRow input) {
      Arguments arguments = new Arguments(name, catalog, parameters, input);
      return List.of(RowsTable.scan(result, Cluster.withSessionSettings(() -> run(arguments))))
          .iterator();
    }
  }
}
