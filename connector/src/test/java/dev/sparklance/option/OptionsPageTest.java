package dev.sparklance.option;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The table in docs/options.md is the settings' own declarations. */
class OptionsPageTest {
  private static final Path PAGE = Path.of("../docs/options.md");
  private static final String HEADER =
      "| Setting | Where | Values | Default | Meaning |\n| --- | --- | --- | --- | --- |\n";

  @Test
  void thePageIsCurrent() throws IOException {
    String page = Files.readString(PAGE);
    String current =
        page.substring(0, page.indexOf(HEADER))
            + HEADER
            + Settings.all().stream().map(OptionsPageTest::row).collect(Collectors.joining());
    if (Boolean.getBoolean("updateDocs")) {
      Files.writeString(PAGE, current);
    }
    assertThat(Files.readString(PAGE))
        .as("run with -DupdateDocs=true to regenerate")
        .isEqualTo(current);
  }

  private static String row(Setting<?> setting) {
    return "| %s | %s | %s | %s | %s |\n"
        .formatted(
            setting.spellings().map(key -> "`" + key + "`").collect(Collectors.joining(", ")),
            setting.reach().name().toLowerCase(Locale.ROOT),
            setting.type().expected(),
            setting.fallback().map(value -> "`" + value + "`").orElse(""),
            setting.help());
  }
}
