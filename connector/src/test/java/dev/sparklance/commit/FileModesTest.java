package dev.sparklance.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FileModesTest extends LanceTest {
  @Test
  void everyFileOfATableFollowsTheUmask() throws IOException {
    sql(
        """
        CREATE TABLE cat.t USING lance TBLPROPERTIES ('b.lance.type' = 'blob', 'v.lance.type' = 'vector(2)')
        AS SELECT id, string(id) AS s, binary(repeat('x', 300)) AS b, array(float(id), 1F) AS v
        FROM range(0, 600, 1, 2)\
        """,
        "CREATE INDEX by_id ON cat.t USING btree (id)",
        "CREATE INDEX words ON cat.t USING fts (s)",
        "CREATE INDEX near ON cat.t USING ivf_sq (v)",
        "UPDATE cat.t SET s = 'new' WHERE id = 1",
        "CALL cat.system.add_columns('t', map('twice', 'id * 2'))",
        "CALL cat.system.compact('t')",
        "CALL cat.system.create_tag('t', 'launch')",
        "CALL cat.system.create_branch('t', 'trial')",
        "CALL cat.system.create_branch('t', 'unused')",
        "DELETE FROM cat.t.branch_trial WHERE id = 2",
        "CALL cat.system.clone('t', target => 'copy')");

    Set<PosixFilePermission> file = mode(Files.createFile(dir.resolve("file")));
    Set<PosixFilePermission> folder = mode(Files.createDirectory(dir.resolve("folder")));
    assertThat(files(pathOf("t"))).anyMatch(name -> name.endsWith(".blob"));
    for (String table : new String[] {"t", "copy"}) {
      try (Stream<Path> all = Files.walk(Path.of(pathOf(table)))) {
        assertThat(all.filter(each -> !mode(each).equals(Files.isDirectory(each) ? folder : file)))
            .isEmpty();
      }
    }
  }

  private static Set<PosixFilePermission> mode(Path path) {
    try {
      return Files.getPosixFilePermissions(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
