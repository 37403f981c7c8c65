package dev.sparklance.engine.decode;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes one column, of one fragment after another, from each one's first rows to its last. */
public final class ColumnDecoder {

  final Shape shape;
  private final FileWindow window;
  private final Values values;
  private Iterator<PageFormat> pages = Collections.emptyIterator();
  private PageFormat page = ConstantPage.ofNulls(0);
  private PageFormat.Reader reader;
  private int pageEnd;

  /** The rows that {@link #values} are of. */
  private @Nullable Selection decoded;

  ColumnDecoder(Shape shape, int batchRows, int readAhead) {

    this.shape = shape;
    window = new FileWindow(readAhead);
    values = new Values(batchRows);
    reader = page.open(window, 0);
  }

  /** Whether the current page may. */
  public boolean mayHoldNulls() {
    return page.mayHoldNulls();
  }

  /**
   * The values of some rows of the current page, which are valid until the next call. There must be
   * some.
   */
  @SuppressWarnings("ReferenceEquality") // A test that drops no row hands its selection on.
  public Values read(Selection rows) throws IOException {
    if (decoded == rows) {
      return values;
    }
    if (decoded != null
        && decoded.isDense(0, decoded.count())
        && decoded.first() <= rows.first()
        && rows.last() <= decoded.last()) {
      values.keep(rows, decoded.first());
    } else {
      values.clear();
      reader.read(rows, values);
    }
    decoded = rows;
    return values;
  }

  /** How many of some rows of the current page, and at least one, make a batch that stays small. */
  public int fitting(Selection rows) throws IOException {
    return reader.fitting(rows);
  }

  void start(@Nullable FileChannel file, List<PageFormat> formats) {
    if (file != null) {
      window.moveTo(file);
    }
    pages = formats.iterator();
    pageEnd = 0;
    decoded = null;
  }

  /** Moves on to the page that holds a row, and returns where that ends. */
  int seek(int row) {
    while (pageEnd <= row) {
      page = pages.next();
      reader = page.open(window, pageEnd);
      pageEnd += page.rows();
    }
    return pageEnd;
  }
}
