package dev.sparklance.catalog;

import dev.sparklance.LanceDataSource;
import dev.sparklance.catalog.function.ChangesFunction;
import dev.sparklance.catalog.function.SearchFunctions;
import dev.sparklance.option.Setting;
import dev.sparklance.option.Settings;
import dev.sparklance.spark.SessionSettings;
import dev.sparklance.spark.SparkRelease;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.slf4j.LoggerFactory;
import scala.runtime.BoxedUnit;

/**
 * Registers the catalog {@code lance} and the table functions. Spark finds this class by itself, so
 * users configure nothing.
 */
public final class LanceExtensions implements SparkSessionExtensionsProvider {
  /** As text, since an unsupported Spark cannot load the class. */
  private static final String CATALOG_CLASS = "dev.sparklance.catalog.LanceCatalog";

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    SparkConf conf = SparkEnv.get().conf();
    Setting<Boolean> wanted = Settings.REGISTER_CATALOG;
    if (wanted.parse(conf.get(SessionSettings.PREFIX + wanted.key(), "true"))) {
      conf.setIfMissing("spark.sql.catalog." + LanceDataSource.NAME, CATALOG_CLASS);
    }
    if (!SparkRelease.isSupported()) {
      // Spark would only log an exception from here, and carry on.
      LoggerFactory.getLogger(LanceExtensions.class).error(SparkRelease.refusal().getMessage());
      RefusingCatalog.replaceOurs(conf);
      return BoxedUnit.UNIT;
    }
    ChangesFunction.register(extensions);
    extensions.injectHintResolutionRule(MissingPaths::new);
    extensions.injectPostHocResolutionRule(session -> new SessionCatalogCommands());
    extensions.injectPostHocResolutionRule(CreateTablesLike::new);
    SearchFunctions.register(extensions);
    return BoxedUnit.UNIT;
  }
}
