package dev.sparklance.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sparklance.error.Refusal;
import java.io.Serializable;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a table is, in the one spelling that driver, executors and caches share.
 *
 * @param path absolute, not percent-encoded, and without a trailing slash
 */
public record Location(String scheme, String authority, String path) implements Serializable {
  private static final Map<String, String> SCHEMES =
      Map.of(
          "file", "file", "s3", "s3", "s3a", "s3", "s3n", "s3", "gs", "gs", "az", "az", "abfss",
          "abfss");

  private static final Pattern PARTS =
      Pattern.compile("(?:([A-Za-z][A-Za-z0-9+.-]*):(?=/)(?://([^/]*))?)?(.*)", Pattern.DOTALL);

  /** Qualifies a path as Hadoop would, against the session's default file system. */
  public static Location parse(String text) {
    if (text.isBlank() || text.chars().anyMatch(Character::isISOControl)) {
      throw Refusal.invalidLocation(
          "'%s' is not a path. Give a directory or a URI.".formatted(text));
    }
    Matcher typed = parts(text);
    Matcher root = typed.group(1) != null ? typed : parts(HadoopSettings.defaultFileSystem());
    String typedScheme = Objects.requireNonNullElse(root.group(1), "file").toLowerCase(Locale.ROOT);
    String scheme = SCHEMES.get(typedScheme);
    if (scheme == null) {
      throw Refusal.invalidLocation(
          "Lance cannot use '%s': its scheme is '%s'%s. Use file:, s3:, s3a:, gs:, az: or abfss:."
              .formatted(
                  hideLogin(text),
                  typedScheme,
                  typed.group(1) == null ? ", from fs.defaultFS" : ""));
    }
    String authority = Objects.requireNonNullElse(root.group(2), "");
    String path = typed.group(3);
    boolean local = scheme.equals("file");
    if (local ? !authority.matches("|localhost") : authority.isEmpty() || authority.contains(":")) {
      throw Refusal.invalidLocation(
          "'%s' is not a valid location. Write file:///dir/table or s3://bucket/table, and give credentials as storage options."
              .formatted(hideLogin(text)));
    }
    if (typed.group(1) == null && !path.startsWith("/")) {
      path =
          (local ? System.getProperty("user.dir") : "/user/" + System.getProperty("user.name"))
              + "/"
              + path;
    }
    return new Location(scheme, local ? "" : authority, normalize(path));
  }

  /** The location that a Lance namespace reports: a plain path, or a URL. */
  public static Location ofUrl(String url) {
    return parse(url.startsWith("file:") ? decode(url) : url);
  }

  /** Whether a text is the URI of a place on an object store that we know. */
  public static boolean isObjectStore(String text) {
    String scheme = Objects.requireNonNullElse(parts(text).group(1), "file");
    return !SCHEMES.getOrDefault(scheme.toLowerCase(Locale.ROOT), "file").equals("file");
  }

  public boolean isLocal() {
    return scheme.equals("file");
  }

  boolean isAzure() {
    return scheme.equals("az") || scheme.equals("abfss");
  }

  public Path localPath() {
    return Path.of(path);
  }

  public Location child(String name) {
    return new Location(scheme, authority, normalize(path + "/" + name));
  }

  public boolean contains(Location other) {
    return (other + "/").startsWith(path.equals("/") ? toString() : this + "/");
  }

  /** The relative path to a place beneath this one. */
  public Optional<String> pathTo(Location other) {
    return contains(other) && !equals(other)
        ? Optional.of(other.path.substring(path.length()).replaceFirst("^/", ""))
        : Optional.empty();
  }

  /** The URL by which other Lance clients know this place. */
  public String url() {
    return isLocal() ? localPath().toUri().toString().replaceFirst("/$", "") : uri();
  }

  /** The text to give lance-core, which reads anything with a scheme as a URL. */
  public String uri() {
    return isLocal() ? path : toString().replace("#", "%23").replace("?", "%3F");
  }

  @Override
  public String toString() {
    return isLocal() ? "file:" + path : scheme + "://" + authority + path;
  }

  public static String decode(String url) {
    return URLDecoder.decode(url.replace("+", "%2B"), UTF_8);
  }

  private static Matcher parts(String text) {
    Matcher parts = PARTS.matcher(text);
    if (!parts.matches()) {
      throw new IllegalStateException("Every text has these parts");
    }
    return parts;
  }

  /** A URI without the password that it may hold, for a message. */
  public static String hideLogin(String text) {
    return text.replaceFirst("//[^/]*:.*@", "//");
  }

  private static String normalize(String path) {
    Deque<String> names = new ArrayDeque<>();
    for (String name : path.split("/", -1)) {
      if (name.equals("..")) {
        names.pollLast();
      } else if (!name.isEmpty() && !name.equals(".")) {
        names.add(name);
      }
    }
    return "/" + String.join("/", names);
  }
}
