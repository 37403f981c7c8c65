package dev.sparklance.catalog;

import dev.sparklance.LanceDataSource;
import dev.sparklance.catalog.function.ChangesFunction;
import dev.sparklance.catalog.function.SearchFunctions;
import dev.sparklance.option.Options;
import dev.sparklance.option.Setting;
import dev.sparklance.option.Settings;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * Registers the catalog {@code lance} and the table functions. Spark finds this class by itself, so
 * users configure nothing.
 */
public final class LanceExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    SparkConf conf = SparkEnv.get().conf();
    Setting<Boolean> wanted = Settings.REGISTER_CATALOG;
    if (wanted.parse(conf.get(Options.SESSION_PREFIX + wanted.key(), "true"))) {
      conf.setIfMissing("spark.sql.catalog." + LanceDataSource.NAME, LanceCatalog.class.getName());
    }
    ChangesFunction.register(extensions);
    extensions.injectHintResolutionRule(MissingPaths::new);
    SearchFunctions.register(extensions);
    return BoxedUnit.UNIT;
  }
}
