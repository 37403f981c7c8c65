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
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConvertExampleIT {
  @RegisterExtension static final SparkDriver spark = SparkDriver.local(2);

  @TempDir Path directory;

  @Test
  void convertsLineitemWhenGivenNothing() throws Exception {
    assertThat(submit().awaitSuccess()).contains("Wrote 60175 rows", "MAIL| 4930|167755394.30|");
  }

  @Test
  void convertsParquet() throws Exception {
    Path input = directory.resolve("cities");
    spark.session().sql("VALUES (1, 'Oslo'), (2, 'Lima')").write().parquet(input.toString());

    assertThat(submit(input, output()).awaitSuccess()).contains("Wrote 2 rows", "Lima");
    assertThat(converted()).containsExactlyInAnyOrder("1|Oslo", "2|Lima");
  }

  @Test
  void convertsJson() throws Exception {
    Path input =
        write(
            "cities.json",
            """
            [
              {"id": 1, "place": {"name": "Oslo"}},
              {"id": 2, "place": null}
            ]
            """);

    assertThat(submit(input, output()).awaitSuccess()).contains("Wrote 2 rows", "Oslo");
    assertThat(converted()).containsExactlyInAnyOrder("1|[Oslo]", "2|null");
  }

  @Test
  void scriptConvertsCsvByRelativePathsWithSpaces() throws Exception {
    write("my cities.csv", "id,name\n1,\"Oslo, \"\"Norway\"\"\"\n2,Lima\n");
    String script = Project.file("examples/run").toString();
    ProcessBuilder command =
        new ProcessBuilder(script, "convert", "my cities.csv", output().getFileName().toString())
            .directory(directory.toFile());

    assertThat(ChildProcess.start("examples-run", command).awaitSuccess())
        .contains("Wrote 2 rows", "id: integer", "Lima");
    assertThat(converted()).containsExactlyInAnyOrder("1|Oslo, \"Norway\"", "2|Lima");
  }

  @Test
  void convertsCsvWithSemicolonsAndDecimalCommas() throws Exception {
    Path input =
        write(
            "prices.csv",
            "zip; city;price\r\n01067; Dresden, Mitte;12,5\r\n;;\r\n10115; Berlin;7\r\n");

    assertThat(submit(input, output()).awaitSuccess()).contains("-- city: string", "price: double");
    assertThat(converted())
        .containsExactlyInAnyOrder("01067|Dresden, Mitte|12.5", "10115|Berlin|7.0");
  }

  @Test
  void convertsCsvWithTabs() throws Exception {
    Path input = write("cities.csv", "id\tname\tnote\n1\tOslo, Norway\t\n2\t\ta;b\n");

    assertThat(submit(input, output()).awaitSuccess()).contains("id: integer");
    assertThat(converted()).containsExactlyInAnyOrder("1|Oslo, Norway|null", "2|null|a;b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Sales report", "Sales report;"})
  void aTitleAboveTheHeaderIsNamedAndMakesNoTable(String title) throws Exception {
    Path input = write("sales.csv", title + "\n\nid;name\n1;Oslo\n2;Lima\n");

    ChildProcess.Result result = submit(input, output()).await();

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.stderr()).contains("starts with '" + title + "'", "Remove any title");
    assertThat(output()).doesNotExist();
  }

  @Test
  void malformedInputIsExplainedAndMakesNoTable() throws Exception {
    Path input = write("broken.jsonl", "{\"id\": 1}\n{\"id\": oops}\n");

    ChildProcess.Result result = submit(input, output()).await();

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.stderr()).contains("Cannot convert", "oops");
    assertThat(output()).doesNotExist();
  }

  private static ChildProcess submit(Path... arguments) throws IOException {
    return SparkHome.DEFAULT.submit(
        Project.examples(),
        "dev.sparklance.examples.Convert",
        Stream.of(arguments).map(Path::toString).toList());
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text);
  }

  private Path output() {
    return directory.resolve("my table.lance");
  }

  private List<String> converted() {
    return SparkDriver.rows(spark.session().read().format("lance").load(output().toString()));
  }
}
