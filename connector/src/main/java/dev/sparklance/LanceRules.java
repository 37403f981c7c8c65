package dev.sparklance;

import dev.sparklance.aggregate.rule.AggregateInLance;
import dev.sparklance.aggregate.rule.AggregateOnDriver;
import dev.sparklance.aggregate.rule.DistinctSubqueryKeys;
import dev.sparklance.alter.rule.AlterRules;
import dev.sparklance.alter.rule.DescribeLanceTypes;
import dev.sparklance.alter.rule.EvolveSchema;
import dev.sparklance.alter.rule.HoldEvolvingWrites;
import dev.sparklance.maintenance.rule.PlanAnalyze;
import dev.sparklance.partition.rule.GroupByPartition;
import dev.sparklance.partition.rule.RelinkScans;
import dev.sparklance.rowlevel.rule.CarryUnassignedColumns;
import dev.sparklance.rowlevel.rule.FilterMergeTarget;
import dev.sparklance.rowlevel.rule.NoteMergeKeys;
import dev.sparklance.rowlevel.rule.PlanRowLevelWrite;
import dev.sparklance.rowlevel.rule.PruneMergeTarget;
import dev.sparklance.rowlevel.rule.RewriteBeforeMetadataColumns;
import dev.sparklance.rowlevel.rule.SupplyMetadataColumns;
import dev.sparklance.scan.join.PassJoinKeys;
import dev.sparklance.scan.rule.ExposeLikeWords;
import dev.sparklance.scan.rule.InlineKnownSubqueries;
import dev.sparklance.scan.rule.LookUpOnDriver;
import dev.sparklance.scan.rule.MergeSubqueryScans;
import dev.sparklance.scan.rule.NameInputFiles;
import dev.sparklance.scan.rule.PushFunctionFilters;
import dev.sparklance.scan.rule.SkipByConstants;
import dev.sparklance.scan.rule.WithholdRuntimeFilters;
import dev.sparklance.spark.SparkRelease;
import dev.sparklance.stream.rule.ReadChanges;
import dev.sparklance.write.rule.AnalyzeWrittenFrame;
import dev.sparklance.write.rule.ApplyTableOptions;
import dev.sparklance.write.rule.BindStatement;
import dev.sparklance.write.rule.BlobUriCasts;
import dev.sparklance.write.rule.BypassCacheOfTarget;
import dev.sparklance.write.rule.MissingColumns;
import dev.sparklance.write.rule.OmittedColumns;
import dev.sparklance.write.rule.ReplaceRowsNotTable;
import dev.sparklance.write.rule.ShuffleByLayout;
import dev.sparklance.write.rule.SkipRepeatedWrite;
import dev.sparklance.write.rule.StreamedColumns;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** Adds our Catalyst rules. Spark finds this class by itself, so users configure nothing. */
public final class LanceRules implements SparkSessionExtensionsProvider {
  private static volatile boolean loaded;

  /** Whether the jar was there when Spark started. */
  static boolean areLoaded() {
    return loaded;
  }

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (!SparkRelease.isSupported()) {
      return BoxedUnit.UNIT;
    }
    loaded = true;
    extensions.injectHintResolutionRule(AnalyzeWrittenFrame::new);
    extensions.injectHintResolutionRule(ReplaceRowsNotTable::new);
    extensions.injectHintResolutionRule(session -> new ApplyUserSchema());
    extensions.injectHintResolutionRule(ReadChanges::new);
    extensions.injectResolutionRule(ReadChanges::new);
    extensions.injectPostHocResolutionRule(session -> new NameInputFiles());
    extensions.injectHintResolutionRule(ApplyTableOptions::new);
    extensions.injectHintResolutionRule(session -> new MissingColumns());
    extensions.injectHintResolutionRule(session -> new BlobUriCasts());
    extensions.injectHintResolutionRule(HoldEvolvingWrites::new);
    extensions.injectResolutionRule(session -> new EvolveSchema());
    OpenStreamSink.enable();
    extensions.injectHintResolutionRule(session -> new OpenStreamSink());
    extensions.injectPostHocResolutionRule(session -> new DescribeLanceTypes());
    extensions.injectResolutionRule(session -> new StreamedColumns());
    extensions.injectCheckRule(session -> MissingColumns::check);
    extensions.injectCheckRule(session -> CheckReadOptions::check);
    extensions.injectResolutionRule(session -> new RewriteBeforeMetadataColumns());
    extensions.injectPostHocResolutionRule(session -> new SupplyMetadataColumns());
    extensions.injectPlanNormalizationRule(BypassCacheOfTarget::new);
    extensions.injectPreCBORule(session -> new SkipRepeatedWrite());
    extensions.injectPreCBORule(session -> new WithholdRuntimeFilters());
    extensions.injectPostHocResolutionRule(session -> new CarryUnassignedColumns());
    extensions.injectColumnar(session -> new LookUpOnDriver());
    extensions.injectColumnar(session -> new AggregateInLance());
    extensions.injectColumnar(session -> new AggregateOnDriver());
    extensions.injectPreCBORule(session -> new DistinctSubqueryKeys());
    extensions.injectPreCBORule(session -> new GroupByPartition());
    extensions.injectQueryStagePrepRule(session -> new RelinkScans());
    extensions.injectPreCBORule(NoteMergeKeys::new);
    // The context comes next, as pruning adds a scan and a join that are no part of the statement.
    extensions.injectPreCBORule(session -> new BindStatement());
    extensions.injectPreCBORule(session -> new PlanRowLevelWrite());
    extensions.injectPreCBORule(session -> new FilterMergeTarget());
    extensions.injectPreCBORule(PruneMergeTarget::new);
    extensions.injectPreCBORule(session -> new InlineKnownSubqueries());
    extensions.injectPreCBORule(session -> new MergeSubqueryScans());
    extensions.injectPreCBORule(session -> new ExposeLikeWords());
    extensions.injectPreCBORule(session -> new SkipByConstants());
    extensions.injectPreCBORule(session -> new PushFunctionFilters());
    extensions.injectPreCBORule(session -> new PassJoinKeys());
    extensions.injectPreCBORule(session -> new ShuffleByLayout());

    extensions.injectPlannerStrategy(session -> new PlanAnalyze());
    extensions.injectPostHocResolutionRule(session -> new AlterRules());
    extensions.injectCheckRule(session -> AlterRules::refuseInSparksCatalog);
    if (SparkRelease.is40()) {
      extensions.injectResolutionRule(session -> new OmittedColumns());
    }
    return BoxedUnit.UNIT;
  }
}
