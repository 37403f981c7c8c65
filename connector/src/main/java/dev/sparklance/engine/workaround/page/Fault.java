package dev.sparklance.engine.workaround.page;

/** Why lance-core 7 would fail to write a page, or to read it back. */
enum Fault {
  LEVELS_OVERFLOW_CHUNK(
      "tens of thousands of NULL or empty lists among its items", "Spread them over several rows"),
  RUNS_REPEATED(
      "thousands of items that are NULL and not by turns", "Spread them over several rows"),
  TOO_WIDE_FOR_CHUNK("a very long item beside NULL structs", "Move that item to another column"),
  HOLLOW_TAKEN_FOR_VALUE(
      "NULL structs and NULL or empty lists, and few items",
      "Leave out the NULL structs, or store the column as VARIANT"),
  NO_FULL_ZIP(
      "many NULL or empty lists, and few items", "Declare the items with their plain Spark type"),
  HOLLOW_TAKEN_FOR_STRUCT(
      "NULL or empty lists beside lists of NULL structs, whose fields are lists of lists",
      "Leave out the NULL structs, or store the column as VARIANT"),
  VALIDITY_MISCOUNTED(
      "long vectors or mostly empty lists in a list, near rows whose lists have NULL items",
      "Leave out the NULL items"),
  ONLY_NULL_ITEMS("a vector that holds only NULLs", "Give a NULL vector instead"),
  KEYS_RUN_OUT("more distinct values than its keys allow", "Declare wider keys");

  private final String value;
  private final String remedy;

  Fault(String value, String remedy) {
    this.value = value;
    this.remedy = remedy;
  }

  String describe(Leaf leaf) {
    return "column '%s' cannot take a row with %s, as lance-core 7 could not read it back. %s."
        .formatted(leaf.name(), value, remedy);
  }
}
