package dev.sparklance.engine.decode;

import dev.sparklance.engine.file.Blob;
import dev.sparklance.engine.format.FileFooter;
import dev.sparklance.engine.format.Pages;
import dev.sparklance.engine.format.Protobuf;
import java.io.IOException;
import java.util.List;
import org.sparkproject.spark_core.protobuf.UnknownFieldSet;

/**
 * How one page of a flat column is stored. It holds nothing of the page's data, and threads share
 * it.
 */
interface PageFormat {

  /** The largest dictionary or constant that is decoded, which is done at once and on the heap. */
  long MOST_WHOLE_BYTES = 16 << 20;

  /** Reads one page. Its rows are numbered as in the fragment. */
  interface Reader {
    void read(Selection rows, Values out) throws IOException;

    /** How many of these rows, and at least one, make a batch that stays small. */
    default int fitting(Selection rows) throws IOException {
      return rows.count();
    }
  }

  int rows();

  boolean mayHoldNulls();

  /** {@code first} is the page's first row. */
  Reader open(FileWindow file, int first);

  static PageFormat parse(Blob file, FileFooter.Entry page, Shape shape) throws IOException {
    UnknownFieldSet layout = page.layout();
    if (layout.hasField(Pages.LAYOUT_MINI_BLOCK)) {
      return new MiniBlockPage(file, page, Protobuf.child(layout, Pages.LAYOUT_MINI_BLOCK), shape);
    } else if (layout.hasField(Pages.LAYOUT_CONSTANT)) {
      return ConstantPage.parse(page, Protobuf.child(layout, Pages.LAYOUT_CONSTANT), shape);
    }
    UnknownLayout.unless(layout.hasField(Pages.LAYOUT_FULL_ZIP));
    return new FullZipPage(page, Protobuf.child(layout, Pages.LAYOUT_FULL_ZIP), shape);
  }

  /** Whether the layers in a field of a layout are those of a flat column with NULLs. */
  static boolean isNullable(UnknownFieldSet layout, int field) throws IOException {
    List<Long> layers = Protobuf.packed(layout, field);
    boolean nullable = layers.equals(List.of((long) Pages.NULLABLE_ITEM));
    UnknownLayout.unless(nullable || layers.equals(List.of((long) Pages.ALL_VALID_ITEM)));
    return nullable;
  }
}
