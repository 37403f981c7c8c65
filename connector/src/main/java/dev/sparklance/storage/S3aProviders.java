package dev.sparklance.storage;

import dev.sparklance.storage.identity.CredentialSource;
import dev.sparklance.storage.identity.Credentials;
import java.lang.ref.Cleaner;
import java.lang.reflect.Method;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.IOUtils;

/**
 * The credential providers that S3A makes of a job's settings. They are called by reflection, as
 * only the job has them.
 */
record S3aProviders(Map<String, String> settings, String bucket, String name)
    implements CredentialSource {
  static final String FILE_SYSTEM = "org.apache.hadoop.fs.s3a.S3AFileSystem";

  private static final Cleaner CLEANER = Cleaner.create();

  @Override
  public List<String> replacements() {
    return StorageKeys.S3_IDENTITIES;
  }

  @Override
  public Callable<Credentials> connect() throws Exception {
    Configuration conf = new HadoopSettings(settings).configuration();
    conf.set("fs.s3a.impl", FILE_SYSTEM);

    FileSystem store = FileSystem.newInstance(URI.create("s3a://" + bucket), conf);
    Object providers = MethodUtils.invokeMethod(store, "shareCredentials", "Lance");
    Callable<Credentials> client =
        () -> translate(MethodUtils.invokeMethod(providers, "resolveCredentials"));
    // Closing the file system closes its providers too, even if they are shared.
    CLEANER.register(client, () -> IOUtils.closeStream(store));
    return client;
  }

  private static Credentials translate(Object found) throws ReflectiveOperationException {
    Map<String, String> options = new HashMap<>();
    ask(found, "accessKeyId")
        .ifPresentOrElse(
            key -> options.put(StorageKeys.ACCESS_KEY, (String) key),
            () -> options.put(StorageKeys.SKIP_SIGNATURE, "true"));
    ask(found, "secretAccessKey")
        .ifPresent(secret -> options.put(StorageKeys.SECRET_KEY, (String) secret));
    ask(found, "sessionToken").ifPresent(token -> options.put(StorageKeys.TOKEN, (String) token));
    return Credentials.polled(
        options,
        ask(found, "expirationTime").flatMap(time -> (Optional<?>) time).map(Instant.class::cast));
  }

  /** Only some kinds of credentials, in some releases of the SDK, have a token or an end. */
  private static Optional<Object> ask(Object credentials, String property)
      throws ReflectiveOperationException {
    Method getter = MethodUtils.getAccessibleMethod(credentials.getClass(), property);
    return getter == null ? Optional.empty() : Optional.ofNullable(getter.invoke(credentials));
  }

  @Override
  public String toString() {
    return name;
  }
}
