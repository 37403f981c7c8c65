package dev.sparklance.option;

import dev.sparklance.error.Refusal;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The kinds of call that take options. Each refuses an option that it could only ignore. */
public enum Use {
  READ("a batch read"),
  READ_STREAM("a streaming read"),
  READ_CHANGES("a batch read with the option changes"),
  READ_CHANGES_STREAM("a streaming read with the option changes"),
  WRITE("a batch write"),
  WRITE_STREAM("a streaming write"),
  DML("an UPDATE, DELETE or MERGE");

  static final Set<Use> ANY = Set.of(values());
  static final Set<Use> READS = Set.of(READ, READ_STREAM, READ_CHANGES, READ_CHANGES_STREAM);
  static final Set<Use> STREAMS = Set.of(READ_STREAM, READ_CHANGES_STREAM);
  static final Set<Use> FROM_A_VERSION = Set.of(READ_STREAM, READ_CHANGES, READ_CHANGES_STREAM);
  static final Set<Use> SCANS = Set.of(READ, READ_STREAM, READ_CHANGES, READ_CHANGES_STREAM, DML);
  static final Set<Use> INSERTS = Set.of(WRITE, WRITE_STREAM);
  static final Set<Use> WRITES = Set.of(WRITE, WRITE_STREAM, DML);

  private final String description;

  Use(String description) {
    this.description = description;
  }

  /** Refuses those of our options that belong to other kinds of call. */
  public void check(Map<String, String> options) {
    for (String key : options.keySet()) {
      Set<Use> uses =
          SettingKeys.find(key)
              .map(Setting::uses)
              .orElse(SettingKeys.describesSchema(key) ? INSERTS : ANY);
      if (!uses.contains(this)) {
        throw Refusal.invalidOption(
            "the option '%s' means nothing to %s. %s".formatted(key, description, remedy(uses)));
      }
    }
  }

  private static String remedy(Set<Use> uses) {
    return uses.isEmpty()
        ? "It is a setting of the session or the table. Leave it out."
        : uses.stream()
            .sorted()
            .map(use -> use.description)
            .collect(Collectors.joining(" or ", "It is for ", ". Leave it out."));
  }
}
