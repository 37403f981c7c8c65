package dev.sparklance.engine.commit;

import dev.sparklance.storage.TableRef;
import java.io.IOException;
import org.lance.namespace.model.CreateTableVersionRequest;
import org.lance.namespace.model.TableVersion;

/** Gives a staged manifest its final name, atomically, unless that name is taken. */
public interface Publisher {
  static Publisher of(TableRef table) {
    return table.location().isLocal()
        ? new LinkPublisher(table.location())
        : new ObjectStorePublisher(table);
  }

  TableVersion publish(CreateTableVersionRequest staged) throws IOException;

  /** Where the manifest of a published version is. */
  TableVersion locate(long version);

  /** Whether a manifest that is not there after a failure can never appear later. */
  boolean failureIsFinal();
}
