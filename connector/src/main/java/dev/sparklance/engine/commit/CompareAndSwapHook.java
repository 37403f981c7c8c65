package dev.sparklance.engine.commit;

import dev.sparklance.engine.CredentialHook;
import dev.sparklance.engine.Native;
import dev.sparklance.engine.workaround.SchemaOperations;
import dev.sparklance.spark.JobClasses;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.lance.namespace.model.CreateTableVersionRequest;
import org.lance.namespace.model.CreateTableVersionResponse;
import org.lance.namespace.model.DescribeTableVersionRequest;
import org.lance.namespace.model.DescribeTableVersionResponse;
import org.lance.namespace.model.ListTableVersionsRequest;
import org.lance.namespace.model.ListTableVersionsResponse;
import org.lance.namespace.model.TableVersion;
import org.lance.operation.Operation;
import org.lance.operation.Restore;
import org.lance.operation.SchemaOperation;

/**
 * Turns lance-core's commit, which rebases by rules of its own, into a compare-and-swap. Posing as
 * a namespace that manages versions, it is handed the new manifest and publishes it or refuses.
 */
public final class CompareAndSwapHook extends CredentialHook {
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
  private final JobClasses classes = JobClasses.ofThisThread();
  private final AtomicBoolean hasOpened = new AtomicBoolean();
  private volatile boolean triedToPublish;
  private volatile boolean published;
  private volatile Optional<Exception> failure = Optional.empty();

  public CompareAndSwapHook(
      CommitAttempt attempt, Operation operation, Publisher publisher, Runnable beforePublishing) {
    super(attempt.table());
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
    try {
      Optional<TableVersion> version = classes.call(() -> publish(request));
      if (version.isPresent()) {
        return new CreateTableVersionResponse().version(version.get());
      }
    } catch (Exception e) {
      failure = Optional.of(e);
    }
    throw new Denial();
  }

  private Optional<TableVersion> publish(CreateTableVersionRequest request) throws IOException {
    try (StagedManifest staged = new StagedManifest(attempt.table(), request)) {
      if (request.getVersion() != attempt.version()) {
        return Optional.empty();
      }
      CreateTableVersionRequest ready = staged.with(attempt.patch());
      beforePublishing.run();
      if (attempt.isOvertaken()) {
        return Optional.empty();
      }
      triedToPublish = true;
      TableVersion version = publisher.publish(ready);
      published = true;
      return Optional.of(version);
    }
  }

  /** No versions here makes lance-core look in the table's own directory. */
  @Override
  public ListTableVersionsResponse listTableVersions(ListTableVersionsRequest request) {
    // lance-core first opens the table only to match our fields to its own by name. That would
    // cost two requests, refuse a change of type and bring back deleted metadata. Denied, it takes
    // them as they are.
    boolean isFirstOpening =
        operation instanceof SchemaOperations.ExactSchema exact
            ? !exact.isExported()
            : (attempt.parent().isEmpty() || !(operation instanceof SchemaOperation))
                && !hasOpened.getAndSet(true);
    if (isFirstOpening) {
      throw new Denial();
    }

    return new ListTableVersionsResponse().versions(List.of());
  }

  /** Asked for a version to restore, or for the one that we read if the race is lost already. */
  @Override
  public DescribeTableVersionResponse describeTableVersion(DescribeTableVersionRequest request) {
    if (operation instanceof Restore restore && request.getVersion() == restore.version()) {
      try {
        return new DescribeTableVersionResponse()
            .version(classes.call(() -> publisher.locate(restore.version())));
      } catch (Exception e) {
        failure = Optional.of(e);
      }
    }
    throw new Denial();
  }
}
