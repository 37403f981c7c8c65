package dev.sparklance.engine.workaround.page;

import dev.sparklance.option.FileFormat;
import dev.sparklance.schema.Nesting;
import java.util.List;
import java.util.Optional;

/** The pages of one leaf in a file: the open one, and what matters of those before it. */
record LeafPages(PageRules open, Ended ended) {
  private static final int MANY_PAGES = 256;

  /**
   * @param nullInAny the layers that have a NULL in some page
   * @param nullInAll those that have one in every page
   * @param miscounts whether a page {@linkplain PageRules#miscountsValues miscounts its values}
   * @param hasNullValue whether a page has a NULL value, or a later one may
   */
  record Ended(
      int pages,
      long nullInAny,
      long nullInAll,
      boolean miscounts,
      boolean hasNullValue,
      long dictionaryValues) {
    Ended plus(PageRules next) {
      Page page = next.page();
      return page.isEmpty()
          ? this
          : new Ended(
              pages + 1,
              nullInAny | page.levels().nullLayers,
              nullInAll & page.levels().nullLayers,
              miscounts || next.miscountsValues(),
              hasNullValue || next.hasNullValue(),
              dictionaryValues + page.dictionaryValues());
    }
  }

  static LeafPages start(
      Leaf leaf, PageLayout layout, boolean expectsNullValues, FileFormat format) {
    return new LeafPages(
        new PageRules(Page.empty(leaf), layout, format),
        new Ended(0, 0, -1, false, expectsNullValues, 0));
  }

  Page page() {
    return open.page();
  }

  LeafPages plus(List<FieldData> columns, int from, int to) {
    return with(page().plus(columns, from, to), ended);
  }

  LeafPages endPage() {
    return with(Page.empty(page().leaf()), ended.plus(open));
  }

  /** What would go wrong if the file ended now. */
  Optional<Fault> fault() {
    Ended all = ended.plus(open);
    return all.miscounts && all.hasNullValue
        ? open.fault().or(() -> Optional.of(Fault.VALIDITY_MISCOUNTED))
        : open.fault();
  }

  /**
   * Whether Lance fails on a batch with rows of certain two pages. Our reader then takes them
   * apart, which is slow, and other clients may not. It happens if only one of them has NULL
   * structs above a list, or if their dictionaries together need wider keys.
   */
  boolean clashes() {
    Ended all = ended.plus(open);
    Leaf leaf = page().leaf();
    return all.pages > 1
        && ((all.nullInAny & ~all.nullInAll & leaf.structsAboveLists()) != 0
            || (all.dictionaryValues > 0
                && all.dictionaryValues > Nesting.keyCapacity(leaf.field)));
  }

  boolean isCrowded() {
    return ended.pages > MANY_PAGES && clashes();
  }

  private LeafPages with(Page page, Ended before) {
    return new LeafPages(new PageRules(page, open.layout(), open.format()), before);
  }
}
