package dev.sparklance.storage.identity;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Keeps secrets out of failures. A store's error may quote the request's headers, or its URL. */
public final class Secrets {
  private static final Pattern NAME =
      Pattern.compile(
          ".*(key|key_base64|secret|token|password)|.*headers?\\..*(auth|cookie).*",
          Pattern.CASE_INSENSITIVE);

  /**
   * The signature of an Azure SAS, which a URL spells in its own way, a proxy's login, and a token
   * in a reply that ABFS did not expect.
   */
  private static final Pattern BY_THEIR_PLACE =
      Pattern.compile(
          "(?<=[?&;]sig=)[^&\\s]+|(?<=://)[^/@\\s]+:[^/@\\s]+(?=@)|(?<=_token\":\")[^\"]+");

  private static final int MOST_REMEMBERED = 4096;

  /** A shorter text could be a word in the failure of another table. */
  private static final int LEAST_REMEMBERED_LENGTH = 12;

  /** Those that no table's options hold: from a provider, a keystore or the environment. */
  private static final Map<String, Boolean> REMEMBERED = new LRUMap<>(MOST_REMEMBERED);

  private Secrets() {}

  public static void remember(Map<String, String> options) {
    synchronized (REMEMBERED) {
      among(options)
          .filter(secret -> secret.length() >= LEAST_REMEMBERED_LENGTH)
          .forEach(secret -> REMEMBERED.put(secret, true));
    }
  }

  /** A failure, or a copy without the secrets of these options and the remembered ones. */
  public static Throwable hiddenIn(Throwable failure, Map<String, String> options) {
    List<String> secrets;
    synchronized (REMEMBERED) {
      secrets = Stream.concat(among(options), REMEMBERED.keySet().stream()).toList();
    }
    if (ExceptionUtils.stream(failure)
        .map(cause -> String.valueOf(cause.getMessage()))
        .allMatch(text -> hide(text, secrets).equals(text))) {
      return failure;
    }
    Throwable copy = new IOException(hide(String.valueOf(failure.getMessage()), secrets));
    copy.setStackTrace(failure.getStackTrace());
    return copy;
  }

  private static String hide(String text, List<String> secrets) {
    String hidden = text;
    for (String secret : secrets) {
      hidden = hidden.replace(secret, "***");
    }
    return BY_THEIR_PLACE.matcher(hidden).replaceAll("***");
  }

  private static Stream<String> among(Map<String, String> options) {
    return options.entrySet().stream()
        .filter(option -> NAME.matcher(option.getKey()).matches())
        .map(Map.Entry::getValue)
        .filter(secret -> !secret.isEmpty());
  }
}
