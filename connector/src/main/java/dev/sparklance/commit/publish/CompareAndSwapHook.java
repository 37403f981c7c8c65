package dev.sparklance.commit.publish;

import dev.sparklance.commit.Plan;
import dev.sparklance.commit.SchemaOperations;
import dev.sparklance.engine.Native;
import dev.sparklance.engine.Snapshot;
import dev.sparklance.storage.TableRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.lance.namespace.LanceNamespace;
import org.lance.namespace.model.CreateTableVersionRequest;
import org.lance.namespace.model.CreateTableVersionResponse;
import org.lance.namespace.model.DescribeTableVersionRequest;
import org.lance.namespace.model.DescribeTableVersionResponse;
import org.lance.namespace.model.ListTableVersionsRequest;
import org.lance.namespace.model.ListTableVersionsResponse;
import org.lance.namespace.model.TableVersion;
import org.lance.operation.Operation;
import org.lance.operation.Restore;

/**
 * Turns lance-core's commit, which rebases by rules of its own, into a compare-and-swap. Posing as
 * a namespace that manages versions, it is handed the new manifest and publishes it or refuses.
 */
public final class CompareAndSwapHook implements LanceNamespace {
  /** lance-core reports whatever a gate throws as a conflict, so the cause is kept on the side. */
  private static final class Refusal extends RuntimeException implements Native.Expected {
    private static final long serialVersionUID = 1;
  }

  private final TableRef table;
  private final Plan plan;
  private final Publisher publisher;
  private final Operation operation;
  private final Runnable beforePublishing;
  private volatile boolean triedToPublish;
  private volatile boolean published;
  private volatile Optional<Exception> failure = Optional.empty();

  public CompareAndSwapHook(
      TableRef table, Plan plan, Publisher publisher, Runnable beforePublishing) {
    this.operation = plan.proposal().operation();
    this.beforePublishing = beforePublishing;
    this.table = table;
    this.plan = plan;
    this.publisher = publisher;
  }

  /** The only version that may pass. */
  public long version() {
    return plan.version();
  }

  /** Compares more than numbers, which repeat after a DROP and can be freed by a cleanup. */
  public boolean isOvertaken() {
    return !Snapshot.findLatest(table).equals(plan.parent());
  }

  public boolean triedToPublish() {
    return triedToPublish;
  }

  public boolean published() {
    return published;
  }

  public Optional<Exception> failure() {
    return failure;
  }

  @Override
  public CreateTableVersionResponse createTableVersion(CreateTableVersionRequest request) {
    try (StagedManifest staged = new StagedManifest(table, request)) {
      if (request.getVersion() == version()) {
        CreateTableVersionRequest ready = staged.with(plan.patch());
        beforePublishing.run();
        if (!isOvertaken()) {
          triedToPublish = true;
          TableVersion version = publisher.publish(ready);
          published = true;
          return new CreateTableVersionResponse().version(version);
        }
      }
    } catch (Exception e) {
      failure = Optional.of(e);
    }
    throw new Refusal();
  }

  /** No versions here makes lance-core look in the table's own directory. */
  @Override
  public ListTableVersionsResponse listTableVersions(ListTableVersionsRequest request) {
    if (operation instanceof SchemaOperations.ExactSchema exact && !exact.isExported()) {
      // lance-core is opening the table only to match our fields to its own by name. It would then
      // refuse a change of type and bring back deleted metadata. Denied, it takes them as they are.
      throw new Refusal();
    }
    return new ListTableVersionsResponse().versions(List.of());
  }

  /** Asked for a version to restore, or for the one that we read if the race is lost already. */
  @Override
  public DescribeTableVersionResponse describeTableVersion(DescribeTableVersionRequest request) {
    if (operation instanceof Restore restore && request.getVersion() == restore.version()) {
      return new DescribeTableVersionResponse().version(publisher.locate(restore.version()));
    }
    throw new Refusal();
  }

  @Override
  public void initialize(Map<String, String> properties, BufferAllocator allocator) {}

  @Override
  public String namespaceId() {
    return "spark-lance-gate";
  }
}
