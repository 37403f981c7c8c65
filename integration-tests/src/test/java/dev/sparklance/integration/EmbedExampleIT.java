package dev.sparklance.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.integration.harness.ChildProcess;
import dev.sparklance.integration.harness.Project;
import dev.sparklance.integration.harness.SparkDriver;
import dev.sparklance.integration.harness.SparkHome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class EmbedExampleIT {
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);

  @TempDir Path directory;

  @Test
  void scriptSearchesWordNet() throws Exception {
    String script = Project.file("examples/run").toString();
    var command = new ProcessBuilder(script, "embed", "a drink brewed from roasted beans");

    String output = ChildProcess.start("examples-run", command).awaitSuccess();

    assertThat(output).contains("Embedded 2575 lines");
    assertThat(hits(output, "vector_search")).hasSize(5).anyMatch(hit -> hit.contains("coffee"));
  }

  @Test
  void findsByMeaningWhatSharesNoWordWithTheQuery() throws Exception {
    Path text =
        Files.writeString(
            directory.resolve("my lines.txt"),
            """
            Interest rates rose again.

            The puppy barked all night.
            Preheat the oven before baking.
            """);
    Path table = directory.resolve("my table");

    String output = submit("a noisy dog's howl", text.toString(), table.toString()).awaitSuccess();

    assertThat(hits(output, "vector_search")).hasSize(3).first().asString().contains("puppy");
    assertThat(hits(output, "text_search")).isEmpty();
    assertThat(hits(output, "hybrid_search")).first().asString().contains("puppy");
    assertThat(spark.sql("SELECT size(embedding) FROM lance.`%s`", table))
        .containsExactly("384", "384", "384");
    assertThat(spark.sql("SELECT name, unindexed_rows FROM lance.`%s`.indexes", table))
        .containsExactlyInAnyOrder("meaning|0", "words|0");
    assertThat(spark.sql("SELECT operation FROM lance.`%s`.history WHERE version = 2", table))
        .containsExactly("add_columns");
  }

  private static ChildProcess submit(String... arguments) throws IOException {
    return SparkHome.DEFAULT.submit(
        Project.examples(), "dev.sparklance.examples.Embed", List.of(arguments));
  }

  /** The rows printed below a search's statement, a rule, the column names and another rule. */
  private static List<String> hits(String output, String function) {
    return output
        .substring(output.indexOf(function))
        .lines()
        .skip(4)
        .takeWhile(line -> line.startsWith("|"))
        .toList();
  }
}
