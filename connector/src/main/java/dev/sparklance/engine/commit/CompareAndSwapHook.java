package dev.sparklance.engine.commit;

import dev.sparklance.engine.Native;
import dev.sparklance.engine.workaround.SchemaOperations;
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
  /**
   * lance-core reports whatever the hook throws as a conflict, so the cause is kept on the side.
   */
  private static final class Denial extends RuntimeException implements Native.Expected {
    private static final long serialVersionUID = 1;
  }

  private final CommitAttempt attempt;
  private final Publisher publisher;
  private final Operation operation;
  private final Runnable beforePublishing;
  private volatile boolean triedToPublish;
  private volatile boolean published;
  private volatile Optional<Exception> failure = Optional.empty();

  public CompareAndSwapHook(
      CommitAttempt attempt, Operation operation, Publisher publisher, Runnable beforePublishing) {
    this.operation = operation;
    this.beforePublishing = beforePublishing;
    this.attempt = attempt;
    this.publisher = publisher;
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
    try (StagedManifest staged = new StagedManifest(attempt.table(), request)) {
      if (request.getVersion() == attempt.version()) {
        CreateTableVersionRequest ready = staged.with(attempt.patch());
        beforePublishing.run();
        if (!attempt.isOvertaken()) {
          triedToPublish = true;
          TableVersion version = publisher.publish(ready);
          published = true;
          return new CreateTableVersionResponse().version(version);
        }
      }
    } catch (Exception e) {
      failure = Optional.of(e);
    }
    throw new Denial();
  }

  /** No versions here makes lance-core look in the table's own directory. */
  @Override
  public ListTableVersionsResponse listTableVersions(ListTableVersionsRequest request) {
    if (operation instanceof SchemaOperations.ExactSchema exact && !exact.isExported()) {
      // lance-core is opening the table only to match our fields to its own by name. It would then
      // refuse a change of type and bring back deleted metadata. Denied, it takes them as they are.
      throw new Denial();
    }
    return new ListTableVersionsResponse().versions(List.of());
  }

  /** Asked for a version to restore, or for the one that we read if the race is lost already. */
  @Override
  public DescribeTableVersionResponse describeTableVersion(DescribeTableVersionRequest request) {
    if (operation instanceof Restore restore && request.getVersion() == restore.version()) {
      return new DescribeTableVersionResponse().version(publisher.locate(restore.version()));
    }
    throw new Denial();
  }

  @Override
  public void initialize(Map<String, String> properties, BufferAllocator allocator) {}

  @Override
  public String namespaceId() {
    return "spark-lance";
  }
}
