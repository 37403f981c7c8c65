package dev.sparklance.catalog.procedure;

import dev.sparklance.error.Refusal;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;

/** The procedures of every Lance catalog, in its namespace {@code system}. */
public final class Procedures {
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
          new RestoreProcedure(),
          new CloneProcedure(),
          new CompactProcedure(),
          new CleanupProcedure());

  private Procedures() {}

  private static Stream<TableProcedure> all() {
    return Stream.concat(
        Stream.of(OF_COLUMNS, RefProcedure.ALL, OF_UPKEEP).flatMap(List::stream),
        IndexProcedures.all());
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
                    "There is no procedure %s. %s.system has %s."
                        .formatted(
                            identifier,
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
