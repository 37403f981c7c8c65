package dev.sparklance.storage;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Makes a job's storage options beat the environment. lance-core adds every variable that it knows
 * to them, so the environment's session token would join the job's own key, and AWS_ENDPOINT_URL_S3
 * would replace its endpoint. Such a variable is taken out of the native environment. Java keeps
 * its own copy, from which the tables that do rely on the variable get it as an option.
 */
public final class StoreEnvironment {
  /** A variable, and the option for which Lance takes it. */
  private record Variable(String name, String key, String value) {}

  /** The variables that lance-core prefers even to the same option. */
  private static final Map<String, String> FORCED =
      Map.of(
          "AWS_ALLOW_HTTP", "allow_http",
          "AZURE_STORAGE_ALLOW_HTTP", "allow_http",
          "AZURE_STORAGE_USE_HTTP", "allow_http",
          "OBJECT_STORE_CLIENT_MAX_RETRIES", "client_max_retries",
          "OBJECT_STORE_CLIENT_RETRY_TIMEOUT", "client_retry_timeout");

  /** The options that an empty value clears. lance-core would send it as it is. */
  private static final List<String> CLEARABLE = List.of(StorageKeys.ENDPOINT, StorageKeys.TOKEN);

  private static final List<Variable> VARIABLES = variables();
  private static final Set<String> HIDDEN = new HashSet<>();

  private StoreEnvironment() {}

  /** What to give lance-core for a location, in this JVM. */
  static Map<String, String> options(Location location, StorageOptions chosen) {
    Map<String, String> environment = new HashMap<>();
    for (Variable variable : VARIABLES) {
      environment.put(variable.key(), variable.value());
    }
    Map<String, String> options =
        new HashMap<>(chosen.over(new StorageOptions(environment)).entries());
    CLEARABLE.forEach(key -> options.remove(key, ""));
    for (Variable variable : VARIABLES) {
      if (mustHide(variable, options, location)) {
        hide(variable.name());
      }
    }
    if (location.scheme().equals("s3")) {
      StorageKeys.requireEffective(chosen.entries(), options);
      // lance-core takes a default region only from the environment.
      options.computeIfAbsent(
          StorageKeys.REGION, key -> chosen.entries().get("aws_default_region"));
    }
    return options;
  }

  private static boolean mustHide(
      Variable variable, Map<String, String> options, Location location) {
    String used = options.get(variable.key());
    // lance-core reads Azure's variables only once, so they cannot be hidden when the need arises.
    return used == null
        || (FORCED.containsKey(variable.name()) && !used.equals(variable.value()))
        || (location.isAzure() && StorageKeys.overrulesOnAzure(variable.key()));
  }

  private static synchronized void hide(String name) {
    if (HIDDEN.add(name)) {
      ProcessEnvironment.unset(name);
    }
  }

  /** Shorter names come first, so that AWS_REGION replaces a bare REGION. */
  private static List<Variable> variables() {
    List<Variable> variables = new ArrayList<>();
    System.getenv()
        .forEach(
            (name, value) -> {
              List<String> keys =
                  FORCED.containsKey(name)
                      ? List.of(FORCED.get(name))
                      : StorageKeys.storeKeys(name.toLowerCase(Locale.ROOT));
              keys.forEach(key -> variables.add(new Variable(name, key, value)));
            });
    variables.sort(Comparator.comparing((Variable variable) -> variable.name().length()));
    return List.copyOf(variables);
  }
}
