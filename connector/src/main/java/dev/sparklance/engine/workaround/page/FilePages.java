package dev.sparklance.engine.workaround.page;

import dev.sparklance.error.Refusal;
import dev.sparklance.option.FileFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Decides where the pages of a file end, so that none has a {@link Fault}. Left alone, lance-core 7
 * ends them by size, and for some mixes of NULL, empty and full values it then fails, or writes a
 * file that it reads wrongly or not at all.
 *
 * <p>An instance is the state of a file after a batch, and tells where to cut that batch.
 */
public final class FilePages {
  /** How hard it was to add a batch, from best to worst. */
  public enum Fit {
    WHOLE,
    CUT,
    /** See {@link LeafPages#clashes}. */
    CLASHING,
    /** Our reader needs a fetch for each clash, and a fetch takes longer with each page. */
    CROWDED,
    IMPOSSIBLE
  }

  private final List<Field> columns;
  private final List<LeafPages> leaves;
  private final boolean clashedBefore;

  /** The rows before which pages end, and the leaves for which Lance must be made to end them. */
  private final NavigableMap<Integer, List<Leaf>> ends = new TreeMap<>();

  private boolean wasCut;
  private int soundRows;
  private @Nullable LeafPages faulty;

  private FilePages(List<Field> columns, List<LeafPages> leaves, boolean clashedBefore) {
    this.columns = columns;
    this.leaves = new ArrayList<>(leaves);
    this.clashedBefore = clashedBefore;
  }

  /**
   * Finds settings for a new file under which some batches fit. {@code trial} adds those batches to
   * the empty file that it is given. The result is its last answer, which may be impossible.
   */
  public static FilePages choose(
      List<Field> columns, FileFormat format, Function<FilePages, FilePages> trial) {
    Map<Integer, Integer> attempts = new HashMap<>();
    Map<Integer, FilePages> firstFailures = new HashMap<>();
    while (true) {
      FilePages result = trial.apply(empty(columns, format, attempts));
      if (result.faulty == null) {
        return result;
      }
      int column = result.faulty.page().leaf().column();
      FilePages first = firstFailures.computeIfAbsent(column, unused -> result);
      if (attempts.merge(column, 1, Integer::sum) == 2 * PageLayout.values().length) {
        return first;
      }
    }
  }

  /** Each layout is tried twice, the second time ready for NULL values that come late. */
  private static FilePages empty(
      List<Field> columns, FileFormat format, Map<Integer, Integer> attempts) {
    if (format.isBefore(FileFormat.V2_1)) {
      // Format 2.0 has no layouts, and of the faults only that of dictionaries.
      return new FilePages(
          columns,
          Leaf.of(columns).stream()
              .filter(leaf -> format == FileFormat.V2_0 && leaf.field.getDictionary() != null)
              .map(leaf -> LeafPages.start(leaf, PageLayout.BY_WIDTH, false, format))
              .toList(),
          false);
    }
    List<PageLayout> layouts =
        IntStream.range(0, columns.size())
            .mapToObj(
                i -> PageLayout.choicesFor(columns.get(i)).get(attempts.getOrDefault(i, 0) / 2))
            .toList();
    return new FilePages(
        IntStream.range(0, columns.size())
            .mapToObj(i -> layouts.get(i).applyTo(columns.get(i)))
            .toList(),
        Leaf.of(columns).stream()
            .map(
                leaf ->
                    LeafPages.start(
                        leaf,
                        layouts.get(leaf.column()),
                        attempts.getOrDefault(leaf.column(), 0) % 2 == 1,
                        format))
            .toList(),
        false);
  }

  /** The columns, with the metadata that asks Lance for the layouts. */
  public List<Field> columns() {
    return columns;
  }

  /** This file with one more batch. */
  public FilePages plus(List<FieldData> batch, int rows) {
    FilePages next = new FilePages(columns, leaves, clashes());
    next.add(batch, 0, rows);
    return next;
  }

  public Fit fit() {
    if (faulty != null) {
      return Fit.IMPOSSIBLE;
    } else if (clashedBefore && leaves.stream().anyMatch(LeafPages::isCrowded)) {
      return Fit.CROWDED;
    } else if (!clashedBefore && clashes()) {
      return Fit.CLASHING;
    }
    return wasCut ? Fit.CUT : Fit.WHOLE;
  }

  /** Refuses the row that made the last batch impossible, if one did. */
  public void requirePossible() {
    if (faulty != null) {
      throw Refusal.invalidValue(faulty.fault().orElseThrow().describe(faulty.page().leaf()));
    }
  }

  /** How many of the last batch's first rows went in before a page clashed or failed. */
  public int soundRows() {
    return soundRows;
  }

  /** How many pages end within the last batch. */
  public int cuts() {
    return ends.size();
  }

  /** The next row of the last batch that starts a page. */
  public Optional<Integer> cutAfter(int row) {
    return Optional.ofNullable(ends.higherKey(row));
  }

  /** The fields of {@code batch} to pad, so that their pages end before a row of the last batch. */
  public List<FieldData> toPad(int row, List<FieldData> batch) {
    return ends.getOrDefault(row, List.of()).stream()
        .map(leaf -> leaf.in(batch)[leaf.depth])
        .toList();
  }

  private boolean clashes() {
    return leaves.stream().anyMatch(LeafPages::clashes);
  }

  /** Rows that fit neither the open pages nor new ones are halved. */
  private void add(List<FieldData> batch, int from, int to) {
    List<LeafPages> grown = new ArrayList<>();
    for (LeafPages leaf : leaves) {
      LeafPages next = leaf.plus(batch, from, to);
      if (next.fault().isPresent() && !leaf.page().isEmpty()) {
        next = leaf.endPage().plus(batch, from, to);
      }
      if (next.fault().isEmpty()) {
        grown.add(next);
      } else if (to - from == 1) {
        faulty = next;
        return;
      } else {
        wasCut = true;
        add(batch, from, (from + to) / 2);
        if (faulty == null) {
          add(batch, (from + to) / 2, to);
        }
        return;
      }
    }
    for (int i = 0; i < leaves.size(); i++) {
      accept(i, grown.get(i), from, to);
    }
    if (!clashes()) {
      soundRows = to;
    }
  }

  private void accept(int index, LeafPages next, int from, int to) {
    Page page = next.page();
    if (next.ended().pages() > leaves.get(index).ended().pages()) {
      endBefore(from).add(page.leaf());
    }
    if (page.isSurelyFull()) {
      endBefore(to);
    } else if (page.mayBeFull()) {
      endBefore(to).add(page.leaf());
    }
    leaves.set(index, page.mayBeFull() ? next.endPage() : next);
  }

  private List<Leaf> endBefore(int row) {
    return ends.computeIfAbsent(row, unused -> new ArrayList<>());
  }
}
