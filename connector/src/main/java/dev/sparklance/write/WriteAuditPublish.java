package dev.sparklance.write;

import dev.sparklance.engine.Snapshot;
import dev.sparklance.engine.ref.Refs;
import dev.sparklance.error.Refusal;
import dev.sparklance.option.Options;
import dev.sparklance.option.OtherFormats;
import dev.sparklance.option.Settings;
import java.util.List;

/**
 * Iceberg's session settings that keep a job away from main. They stay set for the session's
 * Iceberg tables, so a Lance table refuses only the calls that they would have sent elsewhere.
 */
public final class WriteAuditPublish {
  private WriteAuditPublish() {}

  public static void checkWrite(Snapshot table, Options options) {
    for (String key : List.of(OtherFormats.WAP_BRANCH, OtherFormats.WAP_ID)) {
      if (OtherFormats.sessionValue(key).isPresent() && isMainByDefault(table, options)) {
        throw refusal(table, key, "write");
      }
    }
  }

  /** Iceberg too reads main while the table lacks the branch. */
  public static void checkRead(Snapshot table, Options options) {
    if (OtherFormats.sessionValue(OtherFormats.WAP_BRANCH)
            .filter(
                name ->
                    new Refs(table)
                        .branches().stream()
                            .anyMatch(branch -> branch.name().equalsIgnoreCase(name.strip())))
            .isPresent()
        && isMainByDefault(table, options)) {
      throw refusal(table, OtherFormats.WAP_BRANCH, "read");
    }
  }

  private static boolean isMainByDefault(Snapshot table, Options options) {
    return options.given(Settings.BRANCH).isEmpty()
        && new Refs(table).currentBranch().equals(Refs.MAIN);
  }

  private static Refusal refusal(Snapshot table, String key, String call) {
    return Refusal.invalidOption(
        table.table(),
        "%s is set, but Lance would %s main. Name a branch, with the option branch or as t.branch_x, or unset it."
            .formatted(key, call));
  }
}
