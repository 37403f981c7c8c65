package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sparklance.integration.harness.SmallDisk;
import dev.sparklance.integration.harness.SparkDriver;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The table's disk runs out of space. Each further block lets a statement get a little further. */
class FullDiskIT {
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);
  @RegisterExtension final SmallDisk disk = new SmallDisk();

  @TempDir Path roomy;

  @ParameterizedTest
  @EnumSource
  void aStatementChangesNothingUntilAllItsFilesFit(Edit edit) throws Exception {
    Subject table = tableOnTheSmallDisk();

    runWithEverMoreSpace(table, edit.on("cat", table));

    assertThat(table.state()).isEqualTo(edit.outcome());
  }

  @ParameterizedTest
  @ValueSource(strings = {"binary", "blob"})
  void aWriteThatFillsTheDiskGivesTheSpaceBack(String type) {
    Subject table = tableOnTheSmallDisk();
    long free = disk.root().toFile().getUsableSpace();

    assertThatThrownBy(
            () ->
                spark.sql(
                    """
                    REPLACE TABLE cat.%s USING lance TBLPROPERTIES ('b.lance.type' = '%s')
                    AS SELECT unhex(sha2(string(id), 512)) b FROM range(0, 200000, 1, 1)
                    """,
                    table.name(), type))
        .hasMessageContainingAll(table.name(), "No space left");

    assertThat(table.state()).isEqualTo(Subject.UNCHANGED);
    assertThat(disk.root().toFile().getUsableSpace()).isEqualTo(free);
  }

  /** The file's metadata, which is written last, takes several blocks. */
  @Test
  void aDataFileThatLacksItsEndIsNotCommitted() throws Exception {
    Subject table = tableWithOneFolderOnTheSmallDisk("data");
    List<String> values = IntStream.range(0, 100).mapToObj(String::valueOf).toList();

    runWithEverMoreSpace(
        table,
        "REPLACE TABLE cat.%s USING lance AS SELECT * FROM VALUES (%s)"
            .formatted(table.name(), String.join(",", values)));

    assertThat(spark.sql("SELECT * FROM cat.%s", table.name()))
        .containsExactly(String.join("|", values));
  }

  @Test
  void aBlobThatLacksItsEndIsNotCommitted() throws Exception {
    Subject table = tableWithOneFolderOnTheSmallDisk("data");
    disk.leaveFree(10);
    String replace =
        """
        REPLACE TABLE cat.%s USING lance TBLPROPERTIES ('b.lance.type' = 'blob')
        AS SELECT binary(repeat('x', 500000)) b
        """;

    assertThatThrownBy(() -> spark.sql(replace, table.name()))
        .hasMessageContainingAll(table.name(), "Free some space");
    assertThat(table.state()).isEqualTo(Subject.UNCHANGED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "btree (id); SELECT id FROM cat.%s WHERE id = 2",
        "bitmap (id); SELECT id FROM cat.%s WHERE id = 2",
        "fts (text); SELECT id FROM text_search('cat.%s', 'w2', 5)",
        "ivf_flat (v); SELECT id FROM vector_search('cat.%s', array(2, 1), 1)"
      })
  void anIndexThatLacksAnEndIsNotCommitted(String index, String query) throws Exception {
    Subject table = tableWithOneFolderOnTheSmallDisk("_indices");
    spark.sql(
        """
        CALL cat.system.add_columns('%s', map('text', '"w" || id', 'v', 'array(float(id), 1F)'),
          map('v', 'vector(2)'))
        """,
        table.name());

    runWithEverMoreSpace(table, "CREATE INDEX i ON cat.%s USING %s".formatted(table.name(), index));

    assertThat(spark.sql(query, table.name())).containsExactly("2");
  }

  private void runWithEverMoreSpace(Subject table, String statement) throws Exception {
    String before = table.state();
    for (int blocks = 0; ; blocks++) {
      disk.leaveFree(blocks);
      Throwable failure = catchThrowable(() -> spark.session().sql(statement));
      if (failure == null) {
        assertThat(blocks).as("the failures so far").isPositive();
        return;
      }
      assertThat(failure).hasMessageContainingAll(table.name(), "Free some space on that disk");
      assertThat(table.state()).isEqualTo(before);
      spark.awaitTasks();
    }
  }

  private Subject tableOnTheSmallDisk() {
    spark.addCatalog("cat", disk.root().resolve("lake").toString(), Map.of());
    return Subject.create(spark);
  }

  /** Its commits find room, as they would if space were freed just in time. */
  private Subject tableWithOneFolderOnTheSmallDisk(String name) throws IOException {
    spark.addCatalog("cat", roomy.toString(), Map.of());
    Subject table = Subject.create(spark);
    Path folder = Files.createDirectories(roomy.resolve(table.name() + ".lance").resolve(name));
    Path moved = Files.createDirectory(disk.root().resolve(name));
    for (File file : folder.toFile().listFiles()) {
      Files.move(file.toPath(), moved.resolve(file.getName()));
    }
    Files.delete(folder);
    Files.createSymbolicLink(folder, moved);
    return table;
  }
}
