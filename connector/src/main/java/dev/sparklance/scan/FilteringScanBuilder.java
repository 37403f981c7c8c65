package dev.sparklance.scan;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.filter.Filter;
import dev.sparklance.filter.FilterTranslator;
import dev.sparklance.filter.RowCondition;
import dev.sparklance.scan.plan.CostModel;
import dev.sparklance.scan.plan.FilterPushdown;
import dev.sparklance.scan.plan.Skipping;
import java.util.List;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.StructType;

/**
 * Takes a query's filters and columns from Spark. It is all that the target of a row-level change
 * takes.
 */
public abstract class FilteringScanBuilder
    implements SupportsPushDownV2Filters, SupportsPushDownRequiredColumns {
  final TableState table;
  final ScanHints hints;
  final FilterTranslator translator;
  final FilterPushdown filters;
  StructType columns;
  boolean wasOfferedFilters;

  FilteringScanBuilder(TableState table, ScanHints hints) {
    this.table = hints.pin(table);
    this.hints = hints;
    wasOfferedFilters = hints.fragments() != null || !hints.joins().keys().keepsAll();
    translator = new FilterTranslator(this.table.snapshot().metadata(), table.options());
    filters = new FilterPushdown(translator);
    columns = table.columns();
  }

  /** For the target of a MERGE, UPDATE or DELETE. See {@link RowLevelScan}. */
  public static ScanBuilder ofChangedRows(
      TableState table, ScanHints hints, boolean wholeFragments) {
    return new FilteringScanBuilder(table, hints) {
      @Override
      public Scan build() {
        return new RowLevelScan(spec(), filters.pushed(), hints, wholeFragments);
      }
    };
  }

  /** For a query that is planned only to learn its filter. Lance takes all of that which it can. */
  public static ScanBuilder ofFilterAlone(TableState table, ScanHints hints) {
    return new FilteringScanBuilder(table, hints) {
      @Override
      boolean sharesBound(Skipping read, Filter bound) {
        return false;
      }

      @Override
      public Scan build() {
        return new LanceScan(spec(), filters.pushed()) {};
      }
    };
  }

  @Override
  public final Predicate[] pushPredicates(Predicate[] predicates) {
    wasOfferedFilters |= predicates.length > 0;
    return filters
        .offer(
            List.of(predicates),
            whole -> {
              Skipping read = new Skipping(unfiltered().where(whole));
              return bound -> sharesBound(read, bound);
            })
        .toArray(Predicate[]::new);
  }

  @Override
  public final Predicate[] pushedPredicates() {
    return filters.pushed().toArray(Predicate[]::new);
  }

  @Override
  public void pruneColumns(StructType required) {
    columns = required;
  }

  boolean sharesBound(Skipping read, Filter bound) {
    return read.rows() >= CostModel.of(table.options()).largeTableRows() && !read.decides(bound);
  }

  /** The read so far, once the version is known to have its columns. */
  final ReadSpec spec() {

    Snapshot snapshot = table.snapshot();
    MetadataColumns.refuseSearchResults(snapshot, columns);
    SchemaDrift.requireReadable(snapshot, columns, table.options());
    SchemaDrift.requireReadable(
        snapshot, RowCondition.columnsOf(filters.pushed(), table.columns()), table.options());
    return filters.applyTo(unfiltered());
  }

  final ReadSpec unfiltered() {
    return ReadSpec.of(table.snapshot(), columns, table.options())
        .within(hints.fragments())
        .narrowedBy(hints.narrowing())
        .joinedTo(hints.joins().keys());
  }
}
