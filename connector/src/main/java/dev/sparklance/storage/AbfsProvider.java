package dev.sparklance.storage;

import dev.sparklance.storage.identity.CredentialSource;
import dev.sparklance.storage.identity.Credentials;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.conf.Configuration;

/**
 * The provider of OAuth tokens, or of an account's key, that ABFS makes of a job's settings. It is
 * called by reflection, as only the job has it.
 *
 * @param host the account's
 */
record AbfsProvider(Map<String, String> settings, String host, boolean givesTokens, String name)
    implements CredentialSource {
  static final String CONFIGURATION = "org.apache.hadoop.fs.azurebfs.AbfsConfiguration";

  @Override
  public List<String> replacements() {
    return StorageKeys.AZURE_IDENTITIES;
  }

  @Override
  public Callable<Credentials> connect() throws Exception {
    Configuration conf = new HadoopSettings(settings).configuration();
    Object abfs =
        ConstructorUtils.invokeConstructor(conf.getClassByName(CONFIGURATION), conf, host);
    if (!givesTokens) {
      String key = (String) MethodUtils.invokeMethod(abfs, "getStorageAccountKey");
      return () -> Credentials.polled(Map.of(StorageKeys.AZURE_KEY, key), Optional.empty());
    }
    // Only ABFS's file system would call this, and a token cannot be fetched without it.
    MethodUtils.invokeStaticMethod(
        conf.getClassByName("org.apache.hadoop.fs.azurebfs.oauth2.AzureADAuthenticator"),
        "init",
        abfs);
    Object provider = MethodUtils.invokeMethod(abfs, "getTokenProvider");
    return () -> translate(MethodUtils.invokeMethod(provider, "getToken"));
  }

  @SuppressWarnings("JavaUtilDate")
  private static Credentials translate(Object token) throws ReflectiveOperationException {
    return Credentials.polled(
        Map.of(StorageKeys.AZURE_TOKEN, (String) MethodUtils.invokeMethod(token, "getAccessToken")),
        Optional.of(((Date) MethodUtils.invokeMethod(token, "getExpiry")).toInstant()));
  }

  @Override
  public String toString() {
    return name;
  }
}
