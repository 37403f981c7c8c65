package dev.sparklance.option;

import dev.sparklance.spark.SparkRelease;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * Has Spark hide the account keys among storage options in its plans, events and UI. By itself it
 * hides only names that hold "secret", "token" or "password". Spark finds this class by itself.
 */
public final class SecretRedaction implements SparkSessionExtensionsProvider {
  private static final String ACCOUNT_KEYS = "|(?i:(^|\\.)(storage\\.|azure_|google_)\\w*key$)";

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (!SparkRelease.isSupported()) {
      return BoxedUnit.UNIT;
    }
    ConfigEntry<?> setting =
        org.apache.spark.internal.config.package$.MODULE$.SECRET_REDACTION_PATTERN();
    SparkConf conf = SparkEnv.get().conf();
    String hidden = conf.get(setting.key(), setting.defaultValueString());
    if (!hidden.contains(ACCOUNT_KEYS)) {
      conf.set(setting.key(), hidden + ACCOUNT_KEYS);
    }
    return BoxedUnit.UNIT;
  }
}
