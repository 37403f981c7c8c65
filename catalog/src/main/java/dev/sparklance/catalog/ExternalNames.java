package dev.sparklance.catalog;

import dev.sparklance.catalog.NamespaceClient.Description;
import dev.sparklance.catalog.NamespaceClient.Registration;
import dev.sparklance.engine.ExternalMark;
import dev.sparklance.error.Refusal;
import dev.sparklance.storage.Location;
import dev.sparklance.storage.TableRef;
import java.util.Map;
import java.util.Optional;

/**
 * Gives a name in a namespace to a table at a user's LOCATION. A server is asked to register it. A
 * directory namespace takes no place outside its root, so there the name is declared, as a stand-in
 * that has the place in a property.
 */
final class ExternalNames {
  private static final String LOCATION = "spark.external_location";

  private final NamespaceClient client;

  ExternalNames(NamespaceClient client) {
    this.client = client;
  }

  /** The user's LOCATION, if the namespace has kept it as a property. */
  static Optional<Location> place(Description description) {
    return Optional.ofNullable(description.properties().get(LOCATION)).map(Location::parse);
  }

  /** Returns false if the name is taken. */
  boolean add(TableName name, TableRef table) {
    Location location = table.location();
    if (!client.isDirectory()) {
      Registration outcome = register(name, table, location.url());
      if (outcome != Registration.REJECTED) {
        return outcome == Registration.DONE;
      }
    }
    if (!client.declare(name, Map.of(LOCATION, location.toString()))) {
      return false;
    }
    Optional<Description> standIn = client.describe(name);
    Optional<String> withinRoot =
        standIn
            .filter(declared -> !client.isDirectory())
            .flatMap(declared -> declared.location().child("..").pathTo(location));
    if (withinRoot.isEmpty() && standIn.flatMap(ExternalNames::place).isPresent()) {
      return true;
    }
    standIn.ifPresent(declared -> remove(name, declared.location(), location));
    // A server of a directory takes a place within its root, which the stand-in has shown.
    Registration outcome =
        withinRoot.map(path -> register(name, table, path)).orElse(Registration.REJECTED);
    if (outcome == Registration.REJECTED) {
      throw Refusal.invalidLocation(
          table,
          "its namespace cannot keep the LOCATION %s. Leave that out, or name the table as lance.`%<s`."
              .formatted(location));
    }
    return outcome == Registration.DONE;
  }

  /** Removes the name, and leaves the table. */
  void remove(TableName name, Location table) {
    client.describe(name).ifPresent(description -> remove(name, description.location(), table));
  }

  private void remove(TableName name, Location named, Location table) {
    if (named.contains(table) || table.contains(named)) {
      client.deregister(name);
    } else {
      client.drop(name);
    }
  }

  /** A server need not return properties, and a DROP must still know to leave the data. */
  private Registration register(TableName name, TableRef table, String location) {
    Registration outcome =
        client.register(name, location, Map.of(LOCATION, table.location().toString()));
    if (outcome != Registration.DONE) {
      return outcome;
    }
    boolean kept = false;
    try {
      // A server that also lists a directory does not find what is registered in its root
      // namespace.
      Optional<Description> registered = client.describe(name);
      if (registered.isPresent() && place(registered.get()).isEmpty()) {
        ExternalMark.put(table);
      }
      kept = registered.isPresent();
    } finally {
      if (!kept) {
        client.deregister(name);
      }
    }
    return kept ? Registration.DONE : Registration.REJECTED;
  }
}
