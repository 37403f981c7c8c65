package dev.sparklance.engine.file;

import dev.sparklance.engine.CredentialHook;
import dev.sparklance.engine.statistics.StatisticsCollector;
import dev.sparklance.engine.workaround.BlobLayout;
import dev.sparklance.engine.workaround.WrittenFiles;
import dev.sparklance.engine.workaround.page.FilePages;
import dev.sparklance.engine.workaround.page.PagedBatches;
import dev.sparklance.option.FileFormat;
import dev.sparklance.option.Settings;
import dev.sparklance.schema.Nesting;
import dev.sparklance.table.DataFragment;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.lance.FragmentMetadata;
import org.lance.WriteParams;

/**
 * Has lance-core encode a run of batches.
 *
 * @param written is told of each file as soon as it exists, sound or not
 */
record DataFileWriter(FileSpec spec, FilePurpose purpose, Consumer<DataFragment> written) {
  /** Writes one file, or more if that suits the values better and the purpose allows it. */
  void write(Supplier<Optional<FilledBatch>> batches) throws IOException {
    if (purpose != FilePurpose.COLUMNS) {
      writeFiles(batches, null);
    } else if (spec.format().isBefore(FileFormat.V2_1)
        || spec.schema().flatten().noneMatch(Nesting::isList)) {
      writeFiles(batches, FilePages.choose(schema().getFields(), spec.format(), file -> file));
    } else {
      writeLists(batches);
    }
  }

  /** A file's layouts are fixed at its start, and any of its lists may rule one out. */
  private void writeLists(Supplier<Optional<FilledBatch>> batches) throws IOException {
    try (BatchSpool spool = new BatchSpool()) {
      for (Optional<FilledBatch> next = batches.get(); next.isPresent(); next = batches.get()) {
        try (FilledBatch batch = next.get()) {
          spool.add(batch);
        }
      }
      AtomicReference<FilePages> lastTried = new AtomicReference<>();
      FilePages whole =
          FilePages.choose(
              schema().getFields(),
              spec.format(),
              empty -> {
                lastTried.set(empty);
                return rehearse(empty, spool.replay());
              });
      spec.table().check(whole::requirePossible);
      writeFiles(spool.replay(), lastTried.get());
    }
  }

  private FilePages rehearse(FilePages empty, Supplier<Optional<FilledBatch>> batches) {
    FilePages file = empty;
    for (Optional<FilledBatch> next = batches.get(); next.isPresent(); next = batches.get()) {
      try (FilledBatch batch = next.get()) {
        file = file.plus(batch.columns(schema()), batch.rows().getLength());
      }
      if (file.fit() == FilePages.Fit.IMPOSSIBLE) {
        break;
      }
    }
    return file;
  }

  private void writeFiles(Supplier<Optional<FilledBatch>> source, @Nullable FilePages onlyFile) {
    try (PagedBatches batches = new PagedBatches(spec, source, onlyFile)) {
      while (batches.hasNextFile()) {
        writeFile(batches);
      }
    }
  }

  private void writeFile(PagedBatches batches) {
    Schema schema = batches.startFile();
    // lance-core has no reader for single files of the legacy format.
    Optional<ReadBack> proof =
        purpose == FilePurpose.NEW_ROWS || spec.format() == FileFormat.LEGACY
            ? Optional.empty()
            : Optional.of(new ReadBack(spec.table(), schema));
    StatisticsCollector statistics = spec.newCollector(spec.columnsWithStatistics());
    AtomicReference<RuntimeException> failure = new AtomicReference<>();
    Supplier<Optional<FilledBatch>> rows =
        () -> {
          try {
            Optional<FilledBatch> next = failure.get() == null ? batches.next() : Optional.empty();
            next.ifPresent(batch -> proof.ifPresent(check -> check.expect(batch)));
            next.ifPresent(
                batch -> statistics.add(batch.columns(schema), batch.rows().getLength()));
            return next;
          } catch (RuntimeException e) {
            // If the stream failed, lance-core would leave a file whose name we do not know.
            failure.set(e);
            return Optional.empty();
          }
        };
    List<DataFragment> files =
        encode(schema, rows).stream()
            .map(this::visible)
            .map(file -> file.withStatistics(statistics.finish(file.storedRows())))
            .toList();
    files.forEach(written);
    if (failure.get() != null) {
      throw failure.get();
    }
    WrittenFiles.requireWhole(spec.table(), files.get(0), batches.packBytes());
    proof.ifPresent(check -> check.verify(files.get(0)));
  }

  private List<FragmentMetadata> encode(Schema schema, Supplier<Optional<FilledBatch>> batches) {
    return BatchFeed.feed(
        schema,
        batches,
        stream -> new CredentialHook(spec.table()).writer(params()).data(stream).execute());
  }

  private DataFragment visible(FragmentMetadata file) {
    return BlobLayout.visible(LanceFragments.ofWritten(file), spec.schema());
  }

  private Schema schema() {
    return BlobLayout.physical(spec.schema());
  }

  /**
   * CREATE mode follows the field ids in our schema. APPEND mode would take those of whatever
   * version is the latest by now. The format must be named, or lance-core writes 2.1.
   */
  private WriteParams.Builder params() {
    return new WriteParams.Builder()
        .withMode(WriteParams.WriteMode.CREATE)
        .withDataStorageVersion(spec.format().toString())
        .withMaxRowsPerFile(Integer.MAX_VALUE)
        .withMaxBytesPerFile(Long.MAX_VALUE)
        .withBlobPackFileSizeThreshold(BlobLayout.NEVER_REACHED)
        .withMaxRowsPerGroup(spec.options().get(Settings.MAX_ROWS_PER_GROUP));
  }
}
