package dev.sparklance.engine;

import dev.sparklance.storage.StoreAccess;
import dev.sparklance.storage.TableRef;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.CommitBuilder;
import org.lance.Fragment;
import org.lance.OpenDatasetBuilder;
import org.lance.WriteFragmentBuilder;
import org.lance.WriteParams;
import org.lance.namespace.LanceNamespace;
import org.lance.namespace.model.DescribeTableRequest;
import org.lance.namespace.model.DescribeTableResponse;

/**
 * Poses as a namespace, which is the one thing that lance-core asks for new credentials in the
 * middle of a call.
 */
public class CredentialHook implements LanceNamespace {
  /** lance-core wants a table's name beside a namespace. */
  private static final List<String> TABLE_ID = List.of("table");

  private final TableRef table;
  private final StoreAccess access;

  public CredentialHook(TableRef table) {
    this.table = table;
    access = table.access();
  }

  public Map<String, String> options() {
    return table.options(access::optionsUntilRenewal);
  }

  /** Points a builder at the table. It drops the session of its read options. */
  OpenDatasetBuilder attach(OpenDatasetBuilder open) {
    return access.renews()
        ? open.namespaceClient(this).tableId(TABLE_ID)
        : open.uri(table.location().uri());
  }

  /** A writer of data files for the table. */
  public WriteFragmentBuilder writer(WriteParams.Builder params) {
    WriteFragmentBuilder writer =
        Fragment.write()
            .datasetUri(table.location().uri())
            .allocator(Native.allocator())
            .writeParams(params.withStorageOptions(options()).build());
    return access.renews() ? writer.namespaceClient(this).tableId(TABLE_ID) : writer;
  }

  /** Also asked when the options have no key, before lance-core looks for the machine's role. */
  @Override
  public DescribeTableResponse describeTable(DescribeTableRequest request) {
    return new DescribeTableResponse().location(table.location().uri()).storageOptions(options());
  }

  @Override
  public void initialize(Map<String, String> properties, BufferAllocator allocator) {}

  /** lance-core shares a connection among the tables whose namespaces have the same id. */
  @Override
  public String namespaceId() {
    return access.id();
  }

  /** A commit at a place, whose result reaches this table's store for as long as it is open. */
  public CommitBuilder committer(String uri) {
    CommitBuilder committer =
        new CommitBuilder(uri, Native.allocator()).writeParams(options()).tableId(TABLE_ID);
    return access.renews() ? committer.namespaceClient(this) : committer;
  }
}
