package dev.sparklance.catalog;

import dev.sparklance.LanceDataSource;
import dev.sparklance.spark.SparkRelease;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Tuple2;

/** Stands in for our catalogs on an unsupported Spark, which cannot even load their classes. */
public final class RefusingCatalog implements CatalogPlugin {
  /** Puts this in the place of each of our catalogs that {@code conf} names. */
  static void replaceOurs(SparkConf conf) {
    for (Tuple2<String, String> setting : conf.getAll()) {
      if (setting._1().matches("spark\\.sql\\.catalog\\.[^.]+")
          && setting._2().startsWith("dev.sparklance.")) {
        conf.set(setting._1(), RefusingCatalog.class.getName());
      }
    }
  }

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    throw SparkRelease.refusal();
  }

  @Override
  public String name() {
    return LanceDataSource.NAME;
  }
}
