package dev.sparklance.catalog.procedure;

import dev.sparklance.error.Refusal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.types.StructType;

/** The procedures of every Lance catalog, in its namespace {@code system}. */
public final class Procedures {
  /** What a procedure takes and returns. The parameters that are nullable may be left out. */
  public record Declaration(
      String name, String description, StructType parameters, StructType result) {
    @Override
    public String toString() {
      return "%s Parameters: %s. Result: %s."
          .formatted(description, list(parameters, " (optional)"), list(result, ""));
    }

    private static String list(StructType fields, String ifNullable) {
      return Arrays.stream(fields.fields())
          .map(
              field ->
                  field.name()
                      + " "
                      + field.dataType().sql()
                      + (field.nullable() ? ifNullable : ""))
          .collect(Collectors.joining(", "));
    }
  }

  private static final String[] NAMESPACE = {"system"};

  private static final List<TableProcedure> OF_COLUMNS =
      List.of(
          new AddColumnsProcedure(),
          new AddColumnsFromProcedure(),
          new UpdateColumnsFromProcedure(),
          new SetTypeProcedure(),
          new SetMetadataProcedure());

  private static final List<TableProcedure> OF_UPKEEP =
      List.of(
          new PublishBranchProcedure(),
          new RestoreProcedure(),
          new CloneProcedure(),
          new SetPartitioningProcedure(),
          new CompactProcedure(),
          new CleanupProcedure(),
          new PurgeDeletedProcedure(),
          new RefreshIndexesProcedure());

  private Procedures() {}

  private static Stream<TableProcedure> all() {
    return Stream.of(OF_COLUMNS, RefProcedure.ALL, OF_UPKEEP).flatMap(List::stream);
  }

  public static List<Declaration> declarations() {
    return all().map(TableProcedure::declaration).toList();
  }

  public static UnboundProcedure load(CatalogPlugin catalog, Identifier identifier) {
    return all()
        .filter(
            procedure ->
                isSystem(identifier.namespace())
                    && procedure.name().equalsIgnoreCase(identifier.name()))
        .findFirst()
        .orElseThrow(
            () ->
                Refusal.invalidArgument(
                    "There is no procedure %s. %s%s.system has %s."
                        .formatted(
                            identifier,
                            IcebergProcedures.advice(identifier.name()),
                            catalog.name(),
                            all().map(TableProcedure::name).sorted().toList())))
        .in(catalog);
  }

  public static Identifier[] list(String[] namespace) {
    return all()
        .filter(procedure -> isSystem(namespace))
        .map(procedure -> Identifier.of(NAMESPACE, procedure.name()))
        .toArray(Identifier[]::new);
  }

  private static boolean isSystem(String[] namespace) {
    return namespace.length == 1 && namespace[0].equalsIgnoreCase(NAMESPACE[0]);
  }
}
