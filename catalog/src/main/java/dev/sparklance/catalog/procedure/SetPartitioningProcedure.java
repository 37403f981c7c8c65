package dev.sparklance.catalog.procedure;

import dev.sparklance.commit.CommitResult;
import dev.sparklance.commit.Committer;
import dev.sparklance.commit.change.ChangeLayout;
import dev.sparklance.error.Refusal;
import dev.sparklance.layout.Layout;
import dev.sparklance.layout.PartitionField;
import dev.sparklance.scan.TableState;
import dev.sparklance.spark.Scala;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.connector.expressions.Transform;

/** {@code CALL set_partitioning}. */
final class SetPartitioningProcedure extends ChangeProcedure {

  SetPartitioningProcedure() {
    super(
        "set_partitioning",
        "Sets how new rows are partitioned, as in 'days(ts), bucket(8, id)', or '' for not at all."
            + " It rewrites nothing.",
        "partitioning STRING NOT NULL");
  }

  @Override
  Optional<CommitResult> change(TableState table, Arguments arguments) {
    String text = arguments.required("partitioning", String.class);
    List<PartitionField> fields =
        text.isBlank() ? List.of() : table.snapshot().table().naming(() -> parse(text));
    return Committer.commit(ChangeLayout.partitioning(table.snapshot(), fields), table.options());
  }

  /** Spark's parser reads transforms only within a statement, which is never run. */
  private static List<PartitionField> parse(String text) {
    Refusal invalid =
        Refusal.invalidArgument(
            "the partitioning cannot be \"%s\". Write it like 'days(ts), bucket(8, id)'."
                .formatted(text));
    try {
      if (SparkSession.active()
              .sessionState()
              .sqlParser()
              .parsePlan(
                  "CREATE TABLE t USING lance PARTITIONED BY (%s\n) AS SELECT 1".formatted(text))
          instanceof CreateTableAsSelect create) {
        Layout layout = Layout.of(Scala.list(create.partitioning()).toArray(Transform[]::new));
        if (layout.clustering().isEmpty()) {
          return layout.partitioning();
        }
      }
    } catch (ParseException e) {
      throw invalid.causedBy(e);
    }
    throw invalid;
  }
}
