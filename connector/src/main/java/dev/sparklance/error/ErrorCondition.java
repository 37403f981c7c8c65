package dev.sparklance.error;

/** The stable names of the connector's errors, by which a program can tell them apart. */
public enum ErrorCondition {
  INVALID_OPTION(
      "22023",
      "An option, a setting or a table property is unknown, has a bad value, or cannot act here."),
  INVALID_ARGUMENT(
      "22023", "A name, a condition, or an argument of a procedure or a function cannot be used."),
  INVALID_VALUE("22000", "A row holds a value that its column, or the statement, cannot take."),
  INVALID_TYPE("42K09", "A column's type cannot be stored, or does not suit what is asked of it."),
  INVALID_LOCATION("42K03", "A path cannot hold the table."),
  INVALID_CHECKPOINT("55000", "A stream's checkpoint does not fit the table."),
  SCHEMA_MISMATCH("42KD9", "The query's columns are not the table's."),
  TABLE_NOT_FOUND("42P01", "There is no Lance table at a path or under a name."),
  COLUMN_NOT_FOUND("42703", "The table has no such column."),
  VERSION_NOT_FOUND("42704", "A version, a tag or a branch never existed, or has been cleaned up."),
  ALREADY_EXISTS(
      "42710", "The name of a tag, a branch or a table is taken, or the column has such an index."),
  READ_ONLY(
      "25006", "The statement would change a past version, or a table that Spark may only read."),
  IN_USE("55006", "A tag, a branch or a clone needs what the statement would remove."),
  NEWER_FEATURE("0A000", "Another client uses a feature that the statement would miss or destroy."),
  UNSUPPORTED("0A000", "Lance, this Spark or this catalog cannot do what is asked."),
  CONFLICT(
      "40001",
      "A concurrent change got in first. Nothing was committed, and the statement can run again."),
  COMMIT_UNKNOWN("40003", "The store neither confirmed nor refused the commit."),
  STORAGE_FAILURE("58030", "Lance, or the storage beneath it, failed.");

  private final String sqlState;
  private final String meaning;

  ErrorCondition(String sqlState, String meaning) {
    this.sqlState = sqlState;
    this.meaning = meaning;
  }

  /** The name that {@code SparkThrowable.getCondition} gives. */
  public String id() {
    return "LANCE_" + name();
  }

  public String sqlState() {
    return sqlState;
  }

  public String meaning() {
    return meaning;
  }
}
