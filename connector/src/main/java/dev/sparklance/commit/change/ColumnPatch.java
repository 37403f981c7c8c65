package dev.sparklance.commit.change;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.table.DataFragment;
import java.io.Serializable;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * New values of some columns, for some of a fragment's rows.
 *
 * @param source the fragment from which the other rows' values were copied
 * @param file holds those columns for all rows
 * @param offsets the rows whose values are new
 */
public record ColumnPatch(DataFragment source, DataFragment file, RoaringBitmap offsets)
    implements Serializable {
  /** Writes patches again, with the other rows' values as a later version has them. */
  public interface Rebase {
    List<ColumnPatch> onto(Snapshot latest, List<ColumnPatch> stale);
  }
}
