package dev.sparklance.error;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sparklance.testing.LanceTest;
import dev.sparklance.testing.Meanwhile;
import org.apache.spark.SparkThrowable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A program can tell the errors apart without reading their text. */
class ErrorConditionsTest extends LanceTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "SELECT * FROM cat.t WITH (batch_size = 0);LANCE_INVALID_OPTION",
        "SELECT * FROM cat.t VERSION AS OF 9;LANCE_VERSION_NOT_FOUND",
        "INSERT INTO cat.t SELECT array(float(id)) FROM range(1);LANCE_INVALID_VALUE",
        "CREATE INDEX i ON cat.t USING fts (v);LANCE_INVALID_TYPE",
        "CALL cat.system.cleanup('t', retain_last => 0);LANCE_INVALID_ARGUMENT"
      })
  void aRefusalHasAConditionAndNamesTheTableOnce(String statement, String condition) {
    sql(
        "CREATE TABLE cat.t (v ARRAY<FLOAT>) USING lance TBLPROPERTIES ('v.lance.type' ="
            + " 'vector(2)')");
    Throwable failure = catchThrowable(() -> spark.sql(statement).collect());
    assertThat(failure).isInstanceOf(IllegalArgumentException.class);
    assertThat(failure.getMessage()).containsOnlyOnce("Lance table cat.default.t: ");
    assertThat(((SparkThrowable) failure).getCondition()).isEqualTo(condition);
    assertThat(((SparkThrowable) failure).getSqlState()).hasSize(5);
  }

  @Test
  void aConflictKeepsItsClass() {
    sql("CREATE TABLE cat.t USING lance AS SELECT 1 id");
    Meanwhile.register(spark, () -> writer("SELECT 2 id").mode("overwrite").save(pathOf("t")));
    Throwable failure = catchThrowable(() -> sql("UPDATE cat.t SET id = meanwhile(id)"));
    assertThat(failure.getClass().getName()).isEqualTo("dev.sparklance.engine.ConflictException");
    assertThat(((SparkThrowable) failure).getCondition()).isEqualTo("LANCE_CONFLICT");
  }
}
