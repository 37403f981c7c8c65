package dev.sparklance.integration;

/** The kinds of statement that a fault may hit, each on a {@link Subject}. */
enum Edit {
  APPEND("INSERT INTO %s.%s VALUES (4, 'new')", "0|old 1|old 2|old 3|old 4|new"),
  OVERWRITE("INSERT OVERWRITE %s.%s SELECT id, 'new' FROM range(0, 2, 1, 2)", "0|new 1|new"),
  REPLACE("REPLACE TABLE %s.%s USING lance AS SELECT 7 id", "7"),
  MERGE(
      """
      MERGE INTO %s.%s t USING (SELECT id, 'new' s FROM range(1, 5, 3)) c ON t.id = c.id
      WHEN MATCHED THEN UPDATE SET s = c.s WHEN NOT MATCHED THEN INSERT *
      """,
      "0|old 1|new 2|old 3|old 4|new"),
  BACKFILL(
      "CALL %s.system.add_columns('%s', map('n', '-id'))", "0|old|0 1|old|-1 2|old|-2 3|old|-3"),
  COMPACT("CALL %s.system.compact('%s')", Subject.FIRST_ROWS),
  INDEX("CREATE INDEX by_id ON %s.%s USING btree (id)", Subject.FIRST_ROWS);

  private final String statement;
  private final String rowsAfter;

  Edit(String statement, String rowsAfter) {
    this.statement = statement;
    this.rowsAfter = rowsAfter;
  }

  String on(String catalog, Subject table) {
    return statement.formatted(catalog, table.name());
  }

  /** The {@link Subject#state} once the statement has committed. */
  String outcome() {
    return "version 2: " + rowsAfter;
  }
}
