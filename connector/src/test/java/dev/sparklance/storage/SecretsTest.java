package dev.sparklance.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sparklance.storage.identity.Secrets;
import java.io.IOException;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET https://host/t?sv=1&sig=dummy%2B41&se=2 failed",
        "proxy http://me:dummy@host:1 failed",
        "reply {\"access_token\":\"dummy\"} failed",
        "key dummy-of-a-provider failed"
      })
  void aSecretThatNoOptionHoldsIsHiddenToo(String message) {
    Secrets.remember(Map.of("aws_session_token", "dummy-of-a-provider"));
    assertThat(
            ExceptionUtils.getStackTrace(
                Secrets.hiddenIn(
                    new IOException("outer failed", new IOException(message)), Map.of())))
        .doesNotContain("dummy");
    assertThat(Secrets.hiddenIn(new IOException(message), Map.of()))
        .hasMessageContaining("***")
        .hasMessageEndingWith("failed")
        .hasMessageNotContaining("dummy");
  }
}
