package dev.sparklance.catalog.blob;

import dev.sparklance.blob.BlobReader;
import dev.sparklance.catalog.procedure.TableLookup;

/** The Java API for blobs. */
public final class LanceBlobs {
  private LanceBlobs() {}

  /**
   * A reader of one column in the latest version of a table, given by name or path. Call it on the
   * driver.
   */
  public static BlobReader reader(String table, String column) {
    return BlobReader.of(TableLookup.find(table).snapshot(), column);
  }
}
