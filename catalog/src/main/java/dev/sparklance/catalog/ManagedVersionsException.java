package dev.sparklance.catalog;

import dev.sparklance.error.LanceException;

/** A table whose latest version only its namespace knows, and to which only that may commit. */
final class ManagedVersionsException extends LanceException {
  private static final long serialVersionUID = 1;

  ManagedVersionsException(String catalog, TableName name) {
    super(
        "Lance table %s.%s has its versions managed by its namespace, which this connector cannot follow. Use a namespace without managed versioning."
            .formatted(catalog, name),
        null);
  }
}
