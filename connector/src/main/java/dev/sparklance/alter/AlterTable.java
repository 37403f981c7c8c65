package dev.sparklance.alter;

import dev.sparklance.commit.Committer;
import dev.sparklance.commit.change.ChangeLayout;
import dev.sparklance.commit.change.ChangeProperties;
import dev.sparklance.error.Refusal;
import dev.sparklance.filter.CheckConstraints;
import dev.sparklance.layout.Layout;
import dev.sparklance.layout.StoredLayout;
import dev.sparklance.option.Options;
import dev.sparklance.option.Setting;
import dev.sparklance.option.SettingKeys;
import dev.sparklance.scan.TableState;
import dev.sparklance.schema.Declarations;
import dev.sparklance.schema.Fields;
import dev.sparklance.spark.ConstraintSyntax;
import dev.sparklance.spark.SparkRelease;
import dev.sparklance.storage.TableRef;
import dev.sparklance.write.TableRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.connector.catalog.ColumnDefaultValue;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** ALTER TABLE. */
public final class AlterTable {
  private static final String COMMENT = "comment";
  private static final String CURRENT_DEFAULT = "CURRENT_DEFAULT";

  /**
   * Spark's default for rows older than the column. Ours are backfilled, but it expects the key.
   */
  private static final String EXISTS_DEFAULT = "EXISTS_DEFAULT";

  private AlterTable() {}

  public static void apply(TableState table, List<TableChange> changes) {
    TableRef ref = table.snapshot().table();
    if (changes.size() == 1 && changes.get(0) instanceof TableChange.ClusterBy clustering) {
      Committer.commit(
          ChangeLayout.clustering(
              table.snapshot(), Layout.paths(List.of(clustering.clusteringColumns()))),
          table.options());
      return;
    }
    if (changes.stream().noneMatch(TableChange.ColumnChange.class::isInstance)) {
      Map<String, Optional<String>> entries = new HashMap<>();
      Map<String, String> stored = table.snapshot().properties();
      ref.check(() -> changes.forEach(change -> addProperty(asProperty(change, stored), entries)));
      Map<String, String> set = new HashMap<>();
      entries.forEach((key, value) -> value.ifPresent(text -> set.put(key, text)));
      CheckConstraints added = CheckConstraints.of(set).without(CheckConstraints.of(stored));
      Committer.commit(
          added.isEmpty()
              ? new ChangeProperties(table.snapshot(), entries)
              : new AddConstraints(table, entries, added),
          table.options());
      return;
    }
    SchemaEdit edit = new SchemaEdit(table);
    ref.check(() -> changes.forEach(change -> apply(change, edit)));
    edit.commit("alter");
  }

  private static TableChange asProperty(TableChange change, Map<String, String> stored) {
    ConstraintSyntax.Edit edit =
        SparkRelease.is40() ? null : ConstraintSyntax.of(change).orElse(null);
    if (edit == null) {
      return change;
    }
    String key = CheckConstraints.storedKey(CheckConstraints.PROPERTY_PREFIX + edit.name());
    if (edit.sql().isPresent() && stored.containsKey(key)) {
      throw Refusal.invalidArgument(
          "it has a constraint %s already, CHECK (%s). Drop that, or choose another name."
              .formatted(edit.name(), stored.get(key)));
    }
    if (edit.sql().isEmpty() && !stored.containsKey(key) && !edit.ifExists()) {
      throw Refusal.invalidArgument(
          "it has no constraint %s. Its constraints are %s."
              .formatted(edit.name(), CheckConstraints.of(stored).conditions().keySet()));
    }
    return edit.sql()
        .map(sql -> TableChange.setProperty(key, sql))
        .orElseGet(() -> TableChange.removeProperty(key));
  }

  private static void addProperty(TableChange change, Map<String, Optional<String>> entries) {
    String key;
    if (change instanceof TableChange.SetProperty set) {
      key = CheckConstraints.storedKey(set.property());
      Options.checkProperty(key, set.value());
      entries.put(key, Optional.of(set.value()));
    } else if (change instanceof TableChange.RemoveProperty remove) {
      key = CheckConstraints.storedKey(remove.property());
      entries.put(key, Optional.empty());
    } else {
      throw unsupported(change);
    }
    StoredLayout.refuseProperty(key);
    if (Declarations.isDeclaration(key) || key.startsWith(TableRequest.METADATA_PREFIX)) {
      throw Refusal.invalidOption(
          "'%s' is part of the schema. Call set_type or set_metadata.".formatted(key));
    }
    if (key.equals(TableCatalog.PROP_LOCATION)
        || SettingKeys.find(key)
            .filter(setting -> setting.reach() == Setting.Reach.CREATION)
            .isPresent()) {
      throw Refusal.invalidOption(
          "'%s' is fixed when a table is created. Copy the rows to a new table.".formatted(key));
    }
  }

  @SuppressWarnings("deprecation") // Spark 4.0 gives a new default only as text.
  private static void apply(TableChange change, SchemaEdit edit) {
    if (!(change instanceof TableChange.ColumnChange column)) {
      throw unsupported(change);
    }
    List<String> path = List.of(column.fieldNames());
    List<String> parent = path.subList(0, path.size() - 1);
    if (change instanceof TableChange.AddColumn add) {
      add(add, parent, edit);
    } else if (change instanceof TableChange.DeleteColumn) {
      edit.editMembers(
          parent,
          members ->
              members.remove(FieldTree.find(members, path.subList(parent.size(), path.size()))));
    } else if (change instanceof TableChange.RenameColumn rename) {
      edit.update(path, field -> Fields.withName(field, rename.newName()));
    } else if (change instanceof TableChange.UpdateColumnPosition move) {
      move(edit, parent, edit.find(path), move.position());
    } else if (change instanceof TableChange.UpdateColumnType type) {
      edit.retype(path, type.newDataType(), Optional.empty());
    } else if (change instanceof TableChange.UpdateColumnComment comment) {
      edit.update(path, field -> Fields.with(field, COMMENT, comment.newComment()));
    } else if (change instanceof TableChange.UpdateColumnDefaultValue value) {
      edit.update(path, field -> withDefault(field, value.newDefaultValue()));
    } else if (change instanceof TableChange.UpdateColumnNullability nullability) {
      if (!nullability.nullable() && edit.find(path).isNullable()) {
        edit.require(path);
      }
      edit.update(
          path,
          field ->
              new Field(
                  field.getName(),
                  new FieldType(
                      nullability.nullable(),
                      field.getType(),
                      field.getDictionary(),
                      field.getMetadata()),
                  field.getChildren()));
    } else {
      throw unsupported(change);
    }
  }

  private static void add(TableChange.AddColumn add, List<String> parent, SchemaEdit edit) {
    List<String> path = List.of(add.fieldNames());
    StructField column =
        DataTypes.createStructField(path.get(parent.size()), add.dataType(), add.isNullable());
    edit.add(
        parent,
        new StructType().add(add.comment() == null ? column : column.withComment(add.comment())),
        Map.of());
    ColumnDefaultValue fallback = add.defaultValue();
    if (fallback != null) {
      if (!parent.isEmpty()) {
        throw Refusal.unsupported(
            "'%s' cannot have a DEFAULT, as it is inside a struct. Set it with UPDATE."
                .formatted(String.join(".", path)));
      }
      edit.update(path, field -> withDefault(field, fallback.getSql()));
      edit.compute(
          column.name(),
          ExpressionUtils.column(
              new Literal(
                  fallback.getValue().value(),
                  CharVarcharUtils.replaceCharVarcharWithString(add.dataType()))));
    } else if (!add.isNullable()) {
      edit.require(path);
    }
    if (add.position() != null) {
      move(edit, parent, edit.find(path), add.position());
    }
  }

  private static void move(
      SchemaEdit edit, List<String> parent, Field field, TableChange.ColumnPosition position) {
    edit.editMembers(
        parent,
        members -> {
          int from = members.indexOf(field);
          int after =
              position instanceof TableChange.After other
                  ? members.indexOf(FieldTree.find(members, List.of(other.column())))
                  : -1;
          members.add(after < from ? after + 1 : after, members.remove(from));
        });
  }

  private static Field withDefault(Field field, @Nullable String sql) {
    return Fields.withMetadata(
        field,
        metadata -> {
          metadata.keySet().removeAll(Set.of(CURRENT_DEFAULT, EXISTS_DEFAULT));
          if (sql != null && !sql.isEmpty()) {
            metadata.putAll(Map.of(CURRENT_DEFAULT, sql, EXISTS_DEFAULT, "NULL"));
          }
        });
  }

  private static Refusal unsupported(TableChange change) {
    return Refusal.unsupported(
        "Lance has no %s. Leave it out.".formatted(change.getClass().getSimpleName()));
  }
}
