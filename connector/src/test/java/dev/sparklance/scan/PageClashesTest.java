package dev.sparklance.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.scan.task.ReadPath;
import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.ReadPaths;
import java.util.List;
import org.junit.jupiter.api.Test;

class PageClashesTest extends LanceTest {
  /** Each row fills a page, and only the second page has a NULL struct. */
  @Test
  void noBatchHasRowsOfPagesWithAndWithoutNullStructs() {
    String lists =
        """
        CASE id WHEN 0 THEN array(named_struct('l', array(%s, 'y')))
          WHEN 1 THEN array(NULL, named_struct('l', array(%1$s)))
          ELSE array(named_struct('l', array(%1$s)), named_struct('l', array())) END
        """
            .formatted("repeat('x', 9000000 + int(id))");
    // A backfill cannot end its file between the pages.
    sql(
        "CREATE TABLE cat.t USING lance AS SELECT id FROM range(0, 3, 1, 1)",
        "CALL cat.system.add_columns('t', map('a', \"%s\"))".formatted(lists));
    String firstNull =
        "SELECT id, size(a), array_position(transform(a, s -> s IS NULL), true)"
            + " FROM cat.t WITH (batch_size = 100, driver_lookups = false) ";

    for (String filter : List.of("", "WHERE id IN (0, 1, 2)")) {
      try (ReadPaths paths = new ReadPaths()) {
        assertThat(rows(firstNull + filter)).containsExactly("0|1|0", "1|2|1", "2|2|0");
        assertThat(paths.counts())
            .containsEntry(ReadPath.FETCH, 3L)
            .doesNotContainKey(ReadPath.SCAN);
      }
    }
  }
}
