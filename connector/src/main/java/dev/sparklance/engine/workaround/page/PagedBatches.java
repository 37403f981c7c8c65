package dev.sparklance.engine.workaround.page;

import dev.sparklance.engine.file.EncodingHints;
import dev.sparklance.engine.file.FileSpec;
import dev.sparklance.engine.file.FilledBatch;
import dev.sparklance.engine.workaround.BlobLayout;
import dev.sparklance.engine.workaround.page.FilePages.Fit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a run of batches into files and pages, as {@link FilePages} decides. It looks one batch
 * ahead, since a page can only be ended along with its last rows.
 */
public final class PagedBatches implements AutoCloseable {
  /**
   * Other clients cannot scan a file whose pages clash, so a file ends instead. Rows that would
   * take more files than this get such pages all the same.
   */
  private static final int MOST_FILES_FOR_CLASHES = 64;

  private final FileSpec spec;
  private final Schema schema;
  private final Supplier<Optional<FilledBatch>> source;
  private final @Nullable FilePages onlyFile;

  /** The parts of a batch that was split among files, which come before the source's next. */
  private final Deque<FilledBatch> waiting = new ArrayDeque<>();

  private int filesForClashes;
  private boolean started;
  private @Nullable Planned current;
  private int nextRow;
  private boolean fileIsOpen;
  private long packBytes;

  private record Planned(
      FilledBatch batch, List<FieldData> columns, FilePages pages, boolean startsFile) {}

  /** {@code onlyFile} is an empty file that is known to take all the batches, if there is one. */
  public PagedBatches(
      FileSpec spec, Supplier<Optional<FilledBatch>> source, @Nullable FilePages onlyFile) {
    this.spec = spec;
    this.source = source;
    this.onlyFile = onlyFile;
    schema = BlobLayout.physical(spec.schema());
  }

  public boolean hasNextFile() {
    if (!started) {
      started = true;
      current = plan(null);
    }
    return current != null;
  }

  /** Returns the schema with which Lance must write the next file. */
  public Schema startFile() {
    Planned first = Objects.requireNonNull(current);
    fileIsOpen = true;
    packBytes = 0;
    return new Schema(
        EncodingHints.apply(spec, first.pages().columns(), first.columns()),
        schema.getCustomMetadata());
  }

  /** The bytes of blobs that this file's batches have brought so far. */
  public long packBytes() {
    return packBytes;
  }

  /** The next rows of this file, which the caller closes. */
  public Optional<FilledBatch> next() {
    Planned planned = current;
    if (planned == null || !fileIsOpen) {
      return Optional.empty();
    }
    FilledBatch batch = planned.batch();
    int rows = batch.rows().getLength();
    int from = nextRow;
    int to = planned.pages().cutAfter(from).orElse(rows);
    if (from == 0) {
      packBytes += BlobLayout.place(spec.schema(), planned.columns(), packBytes);
    }
    List<FieldData> pageEnds = new ArrayList<>(planned.pages().toPad(to, planned.columns()));
    if (to < rows) {
      nextRow = to;
      return Optional.of(batch.slice(planned.columns(), from, to, pageEnds));
    }
    Planned following = plan(planned.pages());
    current = following;
    nextRow = 0;
    fileIsOpen = following != null && !following.startsFile();
    if (following != null) {
      pageEnds.addAll(following.pages().toPad(0, planned.columns()));
    }
    if (from == 0 && (pageEnds.isEmpty() || !fileIsOpen)) {
      return Optional.of(batch);
    }
    try (batch) {
      return Optional.of(batch.slice(planned.columns(), from, to, pageEnds));
    }
  }

  @Override
  public void close() {
    if (current != null) {
      current.batch().close();
      current = null;
    }
    waiting.forEach(FilledBatch::close);
    waiting.clear();
  }

  /** Takes the next batch, or as much of it as one file can hold. */
  private @Nullable Planned plan(@Nullable FilePages open) {
    if (waiting.isEmpty()) {
      source.get().ifPresent(waiting::add);
    }
    while (!waiting.isEmpty()) {
      Planned planned = place(waiting.getFirst(), open);
      if (!needsSeveralFiles(planned)) {
        spec.table().check(planned.pages()::requirePossible);
        waiting.removeFirst();
        return planned;
      }
      filesForClashes += planned.pages().fit() == Fit.CLASHING ? 1 : 0;
      List<FilledBatch> parts =
          waiting.removeFirst().splitAt(Math.max(1, planned.pages().soundRows()), spec);
      waiting.addFirst(parts.get(1));
      waiting.addFirst(parts.get(0));
    }
    return null;
  }

  /** Puts a batch in the open file, unless a new one suits it better. */
  private Planned place(FilledBatch batch, @Nullable FilePages open) {
    List<FieldData> columns = batch.columns(schema);
    int rows = batch.rows().getLength();
    FilePages before = open == null ? onlyFile : open;
    FilePages pages = before == null ? null : before.plus(columns, rows);
    if (pages == null || (onlyFile == null && pages.fit() != Fit.WHOLE)) {
      FilePages fresh =
          FilePages.choose(schema.getFields(), spec.format(), file -> file.plus(columns, rows));
      if (pages == null || fresh.fit().compareTo(pages.fit()) < 0) {
        return new Planned(batch, columns, fresh, true);
      }
    }
    return new Planned(batch, columns, pages, open == null);
  }

  private boolean needsSeveralFiles(Planned planned) {
    FilePages pages = planned.pages();
    return onlyFile == null
        && planned.batch().rows().getLength() > 1
        && (pages.fit() == Fit.IMPOSSIBLE
            || (pages.fit() == Fit.CLASHING
                && filesForClashes + pages.cuts() <= MOST_FILES_FOR_CLASHES));
  }
}
