package dev.sparklance.table;

import dev.sparklance.option.FileFormat;
import dev.sparklance.schema.Fields;
import dev.sparklance.schema.TableSchema;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * What can be done with one version of a table. Most limits are those of the legacy file format, or
 * follow from stable row ids. Features ask here, and so need not know of either.
 */
public final class TableCapabilities {
  private final TableMetadata table;
  private final boolean legacy;
  private final Lazy<Boolean> canFilter = new Lazy<>(this::takesFilters);

  TableCapabilities(TableMetadata table) {
    this.table = table;
    legacy = table.format() == FileFormat.LEGACY;
  }

  /** Whether Lance may be given filters. */
  public boolean canFilter() {
    return canFilter.get();
  }

  /** Whether the fragments have row counts. Writers before Lance 0.8 recorded none. */
  public boolean listsFragments() {
    return !legacy
        || table.fragments().isEmpty()
        || table.fragments().stream().anyMatch(fragment -> fragment.storedRows() > 0);
  }

  /** Whether tasks can read its fragments apart. One old release gave several the same id. */
  public boolean canSplit() {
    return !legacy
        || (listsFragments() && table.fragmentsById().size() == table.fragments().size());
  }

  /** Whether a fragment's count of deleted rows is right, so that rows can be found by position. */
  public boolean countsLiveRows() {
    return !legacy;
  }

  /**
   * Whether single rows, or single fields of a struct, can be read without what lies around them.
   */
  public boolean canReadParts() {
    return !legacy;
  }

  /** Whether its columns can be altered and indexed, and its files compacted. */
  public boolean canMaintain() {
    return !legacy;
  }

  /** Whether a row's id tells its fragment and its offset there. */
  public boolean rowIdsAreAddresses() {
    return !table.stableRowIds();
  }

  /** Whether a row can keep its id when it is updated or moved. Its old index entries then stay. */
  public boolean keepsRowIds() {
    return table.stableRowIds();
  }

  /** Whether a scan of these columns can start at an offset, and not decode the rows before it. */
  public boolean canSkipRows(List<List<String>> columns) {
    return rowIdsAreAddresses() || !columns.contains(List.of(ColumnNames.ROW_ID));
  }

  /**
   * The legacy format prunes by statistics that its writers got wrong. And a filter can abort the
   * JVM if blobs or structs are scanned with it, as all columns are when one cannot be named.
   */
  private boolean takesFilters() {
    TableSchema schema = table.schema();
    return !legacy
        && (schema.fields().stream().allMatch(field -> ColumnNames.isAddressable(field.getName()))
            || schema
                .flatten()
                .noneMatch(
                    field -> Fields.isBlob(field) || field.getType() instanceof ArrowType.Struct));
  }
}
