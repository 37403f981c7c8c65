package dev.sparklance.cases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.RunCases;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The SQL acceptance cases, each as a test. */
class SqlCasesTest extends LanceTest {
  @TestFactory
  List<DynamicTest> cases() throws IOException {
    sql("CREATE NAMESPACE cat.db");
    List<DynamicTest> tests = new ArrayList<>();
    for (String file : files("src/test/resources/cases")) {
      for (RunCases.Case each : RunCases.parse(Path.of("src/test/resources/cases", file))) {
        Map<String, String> names =
            Map.of(
                "${t}",
                "cat.db.t" + tests.size(),
                "${u}",
                "cat.db.u" + tests.size(),
                "${format}",
                "lance");
        tests.add(
            DynamicTest.dynamicTest(
                each.name(),
                () ->
                    assertThat(RunCases.run(newSession(), each, names)).as(each.name()).isTrue()));
      }
    }
    return tests;
  }
}
