package dev.sparklance.storage;

import dev.sparklance.spark.SparkRelease;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * Has Spark hide account keys, encryption keys and HTTP headers in its plans, events, UI and SET.
 * By itself it hides only names that hold "secret", "token" or "password". Spark finds this class
 * by itself.
 */
public final class SecretRedaction implements SparkSessionExtensionsProvider {
  private static final String MORE_SECRETS =
      "|(?i:(^|\\.)(storage\\.|azure_|google_)\\w*key$|sse_customer_key"
          + "|(^|\\.)proxy_url$"
          + "|fs\\.(s3a|azure|gs)\\..*(encryption|account|private)[.-].*key|fs\\.azure\\.sas\\."
          + "|(^spark\\.sql\\.catalog\\.[^.]+|(^|\\.)storage)\\.headers?\\."
          + "|^spark\\.sql\\.catalog\\..*api[._-]?key)";

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (!SparkRelease.isSupported()) {
      return BoxedUnit.UNIT;
    }
    ConfigEntry<?> setting =
        org.apache.spark.internal.config.package$.MODULE$.SECRET_REDACTION_PATTERN();
    SparkConf conf = SparkEnv.get().conf();
    String hidden = conf.get(setting.key(), setting.defaultValueString());
    if (!hidden.contains(MORE_SECRETS)) {
      conf.set(setting.key(), hidden + MORE_SECRETS);
    }
    return BoxedUnit.UNIT;
  }
}
