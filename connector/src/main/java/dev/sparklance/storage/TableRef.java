package dev.sparklance.storage;

import dev.sparklance.error.LanceException;
import dev.sparklance.error.Refusal;
import java.io.Serializable;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that is needed to reach a table, which may not exist yet.
 *
 * @param name what the user called it, for plans and errors
 * @param whyReadOnly the reason, if the table's catalog would miss our commits
 */
public record TableRef(
    String name, Location location, StorageOptions storage, @Nullable String whyReadOnly)
    implements Serializable, Refusal.Subject {
  public TableRef(String name, Location location, StorageOptions storage) {
    this(name, location, storage, null);
  }

  /** A table reached with the given storage options, over those of the active session. */
  public static TableRef resolve(String name, Location location, StorageOptions given) {
    // A local table needs them too, for the blobs that it refers to.
    return new TableRef(name, location, given.over(StorageOptions.ofSession()));
  }

  public static TableRef atPath(String path, StorageOptions given) {
    Location location = Location.parse(path);
    return resolve(location.toString(), location, given);
  }

  public TableRef withStorage(StorageOptions given) {
    return new TableRef(name, location, given.over(storage), whyReadOnly);
  }

  public TableRef readOnly(String why) {
    return new TableRef(name, location, storage, why);
  }

  /** Refuses to change a table that is {@link #readOnly}. */
  public void requireWritable() {
    if (whyReadOnly != null) {
      throw Refusal.readOnly(this, whyReadOnly);
    }
  }

  public StoreAccess access() {
    return naming(() -> new StoreAccess(location, storage));
  }

  /** All that lance-core is to be told about the table's store, for a call that is soon over. */
  public Map<String, String> storageMap() {
    return options(access()::options);
  }

  /** Gets options from {@link #access}, and names the table and its store if that fails. */
  public Map<String, String> options(Supplier<Map<String, String>> ofAccess) {
    try {
      return naming(ofAccess);
    } catch (LanceException e) {
      throw new LanceException(
          "Could not reach Lance table %s on %s://%s, as %s"
              .formatted(this, location.scheme(), location.authority(), e.getMessage()),
          e);
    }
  }

  /** Runs a check whose refusals do not know the table, and names the table in them. */
  public <T> T naming(Supplier<T> check) {
    try {
      return check.get();
    } catch (Refusal e) {
      throw e.of(this);
    }
  }

  /** Like {@link #naming}, for a check that returns nothing. */
  public void check(Runnable check) {
    naming(
        () -> {
          check.run();
          return check;
        });
  }

  /** Calls lance-core, and says in its failure what was being done to which table. */
  public <T> T call(String action, Callable<T> call) {
    try {
      return call.call();
    } catch (LanceException e) {
      throw e;
    } catch (Exception e) {
      throw failure(action, e);
    }
  }

  /** {@code action} completes the sentence "Could not ... Lance table". */
  public LanceException failure(String action, Throwable cause) {
    boolean denied = !location.isLocal() && LanceException.isDenial(cause);
    return LanceException.explain(
        "Could not %s Lance table %s%s"
            .formatted(action, this, denied ? " " + access().describe() : ""),
        storage.hiddenIn(cause));
  }

  @Override
  public String toString() {
    return name;
  }
}
