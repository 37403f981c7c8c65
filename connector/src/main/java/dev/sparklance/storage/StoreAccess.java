package dev.sparklance.storage;

import dev.sparklance.storage.identity.Credentials;
import dev.sparklance.storage.identity.Renewal;
import dev.sparklance.storage.identity.Secrets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How this JVM reaches one bucket or container. */
public final class StoreAccess {
  private final Location location;
  private final StorageOptions given;
  private final StorageOptions chosen;
  private final @Nullable Renewal renewal;

  public StoreAccess(Location location, StorageOptions given) {
    this.location = location;
    this.given = given;
    chosen = given.at(location.scheme(), location.authority());
    renewal = chosen.source() == null ? null : Renewal.of(chosen.source());
    if (renewal != null && Objects.equals(chosen.source(), given.source())) {
      given.expiring().ifPresent(renewal::offer);
    }
  }

  /** Whether the credentials expire, so that {@link #options} must be asked again. */
  public boolean renews() {
    return renewal != null;
  }

  /** All that lance-core is to be told, with the credentials of this moment. */
  public Map<String, String> options() {
    return with(renewal == null ? null : renewal.current());
  }

  /** The same, and when lance-core is to ask again. */
  public Map<String, String> optionsUntilRenewal() {
    Credentials current = renewal == null ? null : renewal.current();
    Map<String, String> options = with(current);
    if (current != null) {
      options.put(StorageKeys.EXPIRY, Long.toString(current.renewAt().toEpochMilli()));
      options.put(StorageKeys.EXPIRY_MARGIN, "0");
    }
    return options;
  }

  /** Equal for tables that can share connections. */
  public String id() {
    return given.fingerprint() + location.authority();
  }

  /** The store, and where its credentials come from. */
  String describe() {
    return "on %s://%s with credentials from %s%s"
        .formatted(
            location.scheme(),
            location.authority(),
            identitySource(),
            Optional.ofNullable(renewal)
                .flatMap(Renewal::failure)
                .map(cause -> ", which could not renew them (%s)".formatted(cause.getMessage()))
                .orElse(""));
  }

  private String identitySource() {
    if (chosen.source() != null) {
      return chosen.source().name();
    }
    return StorageKeys.identities(location.scheme()).stream()
        .filter(key -> StorageKeys.choosesAny(chosen.entries(), List.of(key)))
        .findFirst()
        .map(
            key ->
                Objects.equals(chosen.entries().get(key), given.entries().get(key))
                    ? "the storage option " + key
                    : "the job's Hadoop settings, as " + key)
        .orElse("the environment or the machine's role");
  }

  private Map<String, String> with(@Nullable Credentials current) {
    Map<String, String> lasting = new HashMap<>(chosen.entries());
    // A namespace's word on their end would have lance-core ask for others at each request.
    lasting.remove(StorageKeys.EXPIRY);
    StorageOptions all = new StorageOptions(lasting);
    Map<String, String> options =
        StoreEnvironment.options(
            location, current == null ? all : new StorageOptions(current.options()).over(all));
    Secrets.remember(options);
    return options;
  }
}
