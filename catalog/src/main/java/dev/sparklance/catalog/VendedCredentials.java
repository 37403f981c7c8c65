package dev.sparklance.catalog;

import dev.sparklance.storage.StorageKeys;
import dev.sparklance.storage.StorageOptions;
import dev.sparklance.storage.identity.CredentialSource;
import dev.sparklance.storage.identity.Credentials;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** The credentials that a namespace hands out for one table. Executors ask it too. */
record VendedCredentials(
    String catalog, String impl, Map<String, String> connection, List<String> table, String scheme)
    implements CredentialSource {
  /** What a namespace says of a table's store, with the way to renew it if it has an end. */
  static StorageOptions of(
      NamespaceClient client, TableName name, NamespaceClient.Description description) {
    StorageOptions vended = options(description);
    return vended.expiring().isEmpty()
        ? vended
        : new StorageOptions(
            vended.entries(),
            new VendedCredentials(
                client.catalog(),
                client.impl(),
                client.settings(),
                name.id(),
                description.location().scheme()));
  }

  @Override
  public String name() {
    return "the namespace of the catalog " + catalog;
  }

  @Override
  public Map<String, String> settings() {
    Map<String, String> all = new HashMap<>(connection);
    all.put(impl, table.toString());
    return all;
  }

  @Override
  public List<String> replacements() {
    return StorageKeys.identities(scheme);
  }

  @Override
  public Callable<Credentials> connect() {
    NamespaceClient client = NamespaceClient.connect(catalog, impl, () -> connection);
    TableName name = new TableName(table.subList(0, table.size() - 1), table.get(table.size() - 1));
    return () ->
        client
            .describe(name)
            .map(VendedCredentials::options)
            .flatMap(StorageOptions::expiring)
            .orElseThrow(
                () -> new IOException("it has no credentials for %s any more".formatted(name)));
  }

  private static StorageOptions options(NamespaceClient.Description description) {
    Map<String, String> vended = new HashMap<>();
    description.storage().forEach((key, value) -> vended.put(StorageOptions.PREFIX + key, value));
    return StorageOptions.of(vended);
  }

  @Override
  public String toString() {
    return name();
  }
}
