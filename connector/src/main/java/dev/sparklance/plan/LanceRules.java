package dev.sparklance.plan;

import dev.sparklance.spark.SparkRelease;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** Adds our Catalyst rules. Spark finds this class by itself, so users configure nothing. */
public final class LanceRules implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (!SparkRelease.isSupported()) {
      return BoxedUnit.UNIT;
    }
    extensions.injectHintResolutionRule(AnalyzeWrittenFrame::new);
    extensions.injectHintResolutionRule(ReplaceRowsNotTable::new);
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
    extensions.injectPreCBORule(session -> new WithholdRuntimeFilters());
    extensions.injectPostHocResolutionRule(session -> new CarryUnassignedColumns());
    extensions.injectColumnar(session -> new LookUpOnDriver());
    extensions.injectColumnar(session -> new AggregateInLance());
    extensions.injectPreCBORule(session -> new DistinctSubqueryKeys());
    extensions.injectPreCBORule(PruneMergeTarget::new);
    extensions.injectPreCBORule(session -> new GroupUpdatesByFragment());
    extensions.injectPostHocResolutionRule(session -> new AlterRules());
    extensions.injectCheckRule(session -> AlterRules::refuseInSparksCatalog);
    if (SparkRelease.is40()) {
      extensions.injectResolutionRule(session -> new OmittedColumns());
    }
    return BoxedUnit.UNIT;
  }
}
