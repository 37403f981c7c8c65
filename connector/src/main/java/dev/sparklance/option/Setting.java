package dev.sparklance.option;

import dev.sparklance.error.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One setting: its key, how its text is read, its default and its help.
 *
 * @param aliases other spellings that jobs written for other connectors use
 * @param uses the calls that take it as an option
 */
public record Setting<T>(
    String key,
    List<String> aliases,
    Reach reach,
    Set<Use> uses,
    ValueType<T> type,
    Optional<T> fallback,
    String help) {

  /** Where a setting may be given. */
  public enum Reach {
    /** Only as an option of one read or write. */
    CALL,
    /** As an option, or as {@code spark.lance.<key>}. */
    SESSION,
    /** Also as a table property. */
    TABLE,
    /** Like {@link #TABLE}, but it fixes how a table is stored, so it is not kept as a property. */
    CREATION
  }

  /** {@code spellings} is the key, then any aliases, separated by '|'. */
  static <T> Setting<T> of(
      String spellings,
      Reach reach,
      Set<Use> uses,
      ValueType<T> type,
      @Nullable T fallback,
      String help) {
    List<String> keys = List.of(spellings.split("\\|"));
    return new Setting<>(
        keys.get(0),
        keys.subList(1, keys.size()),
        reach,
        uses,
        type,
        Optional.ofNullable(fallback),
        help);
  }

  /** The value that {@code text} stands for. */
  public T parse(String text) {
    try {
      return type.parser().apply(text);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw Refusal.invalidOption(
              "The setting '%s' cannot be '%s'. Give %s.".formatted(key, text, type.expected()))
          .causedBy(e);
    }
  }

  public Stream<String> spellings() {
    return Stream.concat(Stream.of(key), aliases.stream());
  }
}
