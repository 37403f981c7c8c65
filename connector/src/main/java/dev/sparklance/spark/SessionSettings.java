package dev.sparklance.spark;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** The SQL settings of the active session. */
public final class SessionSettings {
  /** Starts the keys of the connector's own settings. */
  public static final String PREFIX = "spark.lance.";

  private SessionSettings() {}

  /** While Spark resolves a view, {@code SQLConf.get} has the view's, which lack all of ours. */
  public static SQLConf conf() {
    Option<SparkSession> session = SparkSession.getActiveSession();
    return session.isDefined() ? session.get().sessionState().conf() : SQLConf.get();
  }

  /** The settings under a prefix, without it. */
  public static Map<String, String> under(String prefix) {
    Map<String, String> entries = new HashMap<>();
    CollectionConverters.asJava(conf().getAllConfs())
        .forEach(
            (key, value) -> {
              if (key.startsWith(prefix)) {
                entries.put(key.substring(prefix.length()), value);
              }
            });
    return entries;
  }
}
