package dev.sparklance.schema;

import dev.sparklance.error.Refusal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A Lance type as users write it: a word, with arguments that are numbers, words or types. */
public record TypeSpec(String word, List<TypeSpec> arguments) {
  public static TypeSpec of(String word, Object... arguments) {
    return new TypeSpec(
        word,
        Arrays.stream(arguments)
            .map(
                each ->
                    each instanceof TypeSpec spec ? spec : new TypeSpec(each.toString(), List.of()))
            .toList());
  }

  public static TypeSpec parse(String text) {
    Deque<String> tokens = new ArrayDeque<>();
    Pattern.compile("[(),]|[^(),\\s]+")
        .matcher(text)
        .results()
        .forEach(token -> tokens.add(token.group()));
    TypeSpec spec = parse(tokens);
    if (!tokens.isEmpty()) {
      throw Refusal.invalidType("'%s' is unexpected".formatted(tokens.peek()));
    }
    return spec;
  }

  private static TypeSpec parse(Deque<String> tokens) {
    String word = tokens.poll();
    if (word == null || "(),".contains(word)) {
      throw Refusal.invalidType("a word or number is missing");
    }
    List<TypeSpec> arguments = new ArrayList<>();
    if ("(".equals(tokens.peek())) {
      do {
        tokens.remove();
        arguments.add(parse(tokens));
      } while (",".equals(tokens.peek()));
      if (!")".equals(tokens.poll())) {
        throw Refusal.invalidType("a ')' is missing");
      }
    }
    return new TypeSpec(word, List.copyOf(arguments));
  }

  /** The word in lower case. Only a time zone keeps its case. */
  String name() {
    return word.toLowerCase(Locale.ROOT);
  }

  TypeSpec argument(int index) {
    return optionalArgument(index)
        .orElseThrow(
            () -> Refusal.invalidType("%s needs %d argument(s)".formatted(word, index + 1)));
  }

  Optional<TypeSpec> optionalArgument(int index) {
    return index < arguments.size() ? Optional.of(arguments.get(index)) : Optional.empty();
  }

  int number(int index, int min, int max) {
    String text = argument(index).word();
    if (!text.matches("-?\\d{1,9}")
        || Integer.parseInt(text) < min
        || Integer.parseInt(text) > max) {
      throw Refusal.invalidType("'%s' is not a number from %d to %d".formatted(text, min, max));
    }
    return Integer.parseInt(text);
  }

  void requireAtMost(int count) {
    if (arguments.size() > count) {
      throw Refusal.invalidType("%s takes at most %d argument(s)".formatted(word, count));
    }
  }

  @Override
  public String toString() {
    return arguments.isEmpty()
        ? word
        : arguments.stream()
            .map(TypeSpec::toString)
            .collect(Collectors.joining(", ", word + "(", ")"));
  }
}
