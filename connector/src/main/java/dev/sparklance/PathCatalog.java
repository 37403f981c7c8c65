package dev.sparklance;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.error.Refusal;
import dev.sparklance.metadata.MetadataTable;
import dev.sparklance.option.Options;
import dev.sparklance.option.Settings;
import dev.sparklance.scan.LoadedTable;
import dev.sparklance.scan.StatementContext;
import dev.sparklance.search.SearchReads;
import dev.sparklance.storage.TableRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The hidden catalog behind {@code format("lance")}, which gives a path all four save modes. */
public final class PathCatalog extends StagingCatalog {

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {}

  @Override
  public String name() {
    return LoadedTable.PATH_CATALOG;
  }

  @Override
  public boolean tableExists(Identifier identifier) {
    return Snapshot.findLatest(PathIdentifiers.table(identifier)).isPresent();
  }

  @Override
  public Table loadTable(Identifier identifier) {
    TableRef table = PathIdentifiers.table(identifier);
    Map<String, String> options = PathIdentifiers.options(identifier);
    Optional<Snapshot> latest = Snapshot.findLatest(table);
    if (latest.isEmpty()) {
      return new UnwrittenTable(table);
    }
    LanceTable loaded = LanceTable.of(latest.get(), options, Map.of());
    Optional<String> metadata = Options.of(options).given(Settings.METADATA_TABLE);
    if (metadata.isEmpty()) {
      // Without our rules, as after ADD JAR, no write gets a context. A DataFrame's own is known.
      return SearchReads.table(loaded, options)
          .orElseGet(
              () ->
                  LanceRules.areLoaded()
                      ? loaded
                      : loaded.withStatement(StatementContext.READS_NOTHING));
    }
    return loaded.metadata(
        MetadataTable.named(metadata.get())
            .orElseThrow(
                () ->
                    Refusal.invalidOption(
                        table,
                        "metadata_table cannot be '%s'. Give one of %s."
                            .formatted(metadata.get(), List.of(MetadataTable.values())))));
  }

  @Override
  public Placement place(
      Identifier identifier, Map<String, String> properties, Expectation expected) {
    return new Placement(PathIdentifiers.table(identifier), () -> {});
  }

  @Override
  public Identifier[] listTables(String[] namespace) {
    return new Identifier[0];
  }

  @Override
  public Table alterTable(Identifier identifier, TableChange... changes) {
    throw onlyReadsAndWrites();
  }

  @Override
  public boolean dropTable(Identifier identifier) {
    throw onlyReadsAndWrites();
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    throw onlyReadsAndWrites();
  }

  private static UnsupportedOperationException onlyReadsAndWrites() {
    return new UnsupportedOperationException(
        "This catalog only reads and writes. Name the table as lance.`path`.");
  }
}
