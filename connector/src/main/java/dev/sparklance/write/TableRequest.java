package dev.sparklance.write;

import dev.sparklance.commit.Committer;
import dev.sparklance.commit.WriteId;
import dev.sparklance.commit.change.TableDefinition;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.TableDirectory;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.error.Refusal;
import dev.sparklance.filter.CheckConstraints;
import dev.sparklance.layout.Layout;
import dev.sparklance.layout.StoredLayout;
import dev.sparklance.option.FileFormat;
import dev.sparklance.option.Options;
import dev.sparklance.option.OtherFormats;
import dev.sparklance.option.Setting;
import dev.sparklance.option.SettingKeys;
import dev.sparklance.option.Settings;
import dev.sparklance.option.Use;
import dev.sparklance.schema.Compression;
import dev.sparklance.schema.Declarations;
import dev.sparklance.schema.FieldBuilder;
import dev.sparklance.schema.FieldMetadata;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.SchemaRules;
import dev.sparklance.schema.SparkTypes;
import dev.sparklance.schema.TableSchema;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.TableRef;
import dev.sparklance.write.column.BlobUris;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * What a user asks of a table that is to be created or replaced.
 *
 * @param properties table properties, and Spark's own notes among them
 * @param replaced the version that the table has now, if it exists
 */
public record TableRequest(
    TableRef table,
    StructType columns,
    Layout layout,
    Map<String, String> properties,
    Optional<Snapshot> replaced) {
  /** Starts a property or an option that is an entry of the schema's metadata. */
  public static final String METADATA_PREFIX = "metadata.";

  private static final Set<String> SPARKS_NOTES =
      Set.of(
          "provider", "location", "path", "owner", "external", "is_managed_location", "table_type");

  /** The properties that a user typed, without those that Spark added. */
  public static Map<String, String> usersOwn(Map<String, String> properties) {
    Map<String, String> own = new HashMap<>();
    properties.forEach((key, value) -> own.put(CheckConstraints.storedKey(key), value));
    own.keySet()
        .removeIf(key -> SPARKS_NOTES.contains(key) || key.startsWith(TableCatalog.OPTION_PREFIX));
    return own;
  }

  /** The request for the branch that a write's options name, and with their storage options. */
  TableRequest directedBy(Map<String, String> writeOptions) {
    TableRef reached = table.withStorage(StorageOptions.of(writeOptions));
    Optional<String> branch = table.naming(() -> Options.of(writeOptions)).given(Settings.BRANCH);
    if (branch.isEmpty()
        || (replaced.isEmpty() && branch.get().strip().equalsIgnoreCase(Refs.MAIN))) {
      return new TableRequest(reached, columns, layout, properties, replaced);
    }
    if (replaced.isEmpty()) {
      throw Refusal.versionNotFound(
          table,
          "it does not exist, so it has no branch '%s'. Create the table, and then call create_branch."
              .formatted(branch.get()));
    }
    TableRef target = new Refs(Snapshot.latest(reached)).branch(branch.get());
    return new TableRequest(
        target, columns, layout, properties, Optional.of(Snapshot.latest(target)));
  }

  /** Checks the request, with the options of the write that comes with it. */
  public TableDefinition define(Map<String, String> writeOptions) {
    return table.naming(
        () -> {
          Map<String, String> own = usersOwn(properties);
          Map<String, String> declared = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
          declared.putAll(own);
          declared.putAll(writeOptions);
          Map<String, String> metadata =
              new HashMap<>(replaced.map(old -> old.schema().metadata()).orElse(Map.of()));
          declared.forEach(
              (key, value) -> {
                if (key.startsWith(METADATA_PREFIX) && !Declarations.isDeclaration(key)) {
                  metadata.put(key.substring(METADATA_PREFIX.length()), value);
                }
              });
          own.keySet()
              .removeIf(key -> Declarations.isDeclaration(key) || key.startsWith(METADATA_PREFIX));
          own.forEach(Options::checkProperty);
          own.keySet().forEach(StoredLayout::refuseProperty);
          checkTableOptions();
          Options options = Options.of(writeOptions).withTable(own);
          WriteOptions.refusePastVersion(options);
          Use.WRITE.check(writeOptions);
          OtherFormats.refuseTransactionId(options);
          WriteId.of(table, options);
          replaced.ifPresent(old -> checkReplacement(old, options));
          own.keySet()
              .removeIf(
                  key ->
                      SettingKeys.find(key)
                          .filter(setting -> setting.reach() == Setting.Reach.CREATION)
                          .isPresent());

          StructField[] stored = columns.fields().clone();
          for (int i = 0; i < stored.length; i++) {
            if (BlobUris.names(options, stored[i].name())) {
              declared.put(stored[i].name() + "." + FieldMetadata.LANCE_TYPE, "blob");
              stored[i] =
                  new StructField(
                      stored[i].name(),
                      DataTypes.BinaryType,
                      stored[i].nullable(),
                      stored[i].metadata());
            }
          }
          List<Field> fields =
              new FieldBuilder(new Declarations(declared), SparkTypes.of(options))
                  .build(new StructType(stored));
          BlobUris.check(options, fields);
          FileFormat format = options.get(Settings.DATA_STORAGE_VERSION);
          SchemaRules.check(fields, format);
          layout.requirePossibleIn(format);
          if (replaced.isEmpty()) {
            TableDirectory.requireVacant(table);
          }
          TableSchema schema =
              Compression.apply(new TableSchema(fields, metadata).renumbered(), options);
          // Like its other properties, a table's constraints outlive a replacement.
          Map<String, String> after =
              new HashMap<>(replaced.map(Snapshot::properties).orElse(Map.of()));
          after.putAll(own);
          CheckConstraints constraints = CheckConstraints.of(after);
          constraints.requireFit(schema, SparkTypes.of(options));
          return new TableDefinition(
              new FileSpec(table, schema, format, layout.resolvedIn(schema), constraints, options),
              stableRowIds(schema, options),
              own);
        });
  }

  /** Spark passes each of a statement's OPTIONS as a property, and once more with a prefix. */
  private void checkTableOptions() {
    properties.forEach(
        (key, value) -> {
          if (key.startsWith(TableCatalog.OPTION_PREFIX)) {
            Options.checkTableOption(key.substring(TableCatalog.OPTION_PREFIX.length()));
          }
        });
  }

  private static void checkReplacement(Snapshot old, Options options) {
    Committer.requireWritable(old, options);
    WriteAuditPublish.checkWrite(old, options);
    if (options.given(Settings.MERGE_SCHEMA).orElse(false)) {
      throw Refusal.invalidOption(
          "mergeSchema keeps the table's columns, layout and properties, and this write replaces"
              + " them. Leave out mergeSchema, or else overwriteSchema, partitionBy and"
              + " tableProperty.");
    }

    if (DynamicOverwrite.isAskedByOption(options)) {
      throw DynamicOverwrite.withNewSchema();
    }
    if (options.given(Settings.REPLACE_WHERE).isPresent()) {
      throw Refusal.invalidOption(
          "replaceWhere keeps the other rows, so the table cannot get a new schema or properties"
              + " with it. Leave out overwriteSchema and tableProperty.");
    }
  }

  private boolean stableRowIds(TableSchema schema, Options options) {
    if (replaced.isEmpty()) {
      return options
          .find(Settings.STABLE_ROW_IDS)
          .orElseGet(() -> schema.flatten().anyMatch(Fields::isBlob));
    }
    WriteOptions.refuseOtherRowIds(replaced.get(), options.own(Settings.STABLE_ROW_IDS));
    return replaced.get().metadata().stableRowIds();
  }
}
