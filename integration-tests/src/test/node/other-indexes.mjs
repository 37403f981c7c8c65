// Finds one row of the table "items" through each of its indexes, with the LanceDB client.
import * as lancedb from "@lancedb/lancedb";

const table = await (await lancedb.connect(process.argv[2])).openTable("items");

async function report(query, step) {
  const ids = (await query.toArray()).map((row) => row.id);
  console.log(`${ids} ${(await query.explainPlan(true)).includes(step) ? "by index" : "by scan"}`);
}

for (const filter of [
  "array_has(tags, 't4321')",
  "contains(text, 'w4321x')",
  "json_get_string(j, 's') = 'v4321'",
]) {
  await report(table.query().where(filter), "ScalarIndexQuery");
}
const [row] = await table.query().where("id = 4321").toArray();
for (const column of ["half", "v"]) {
  const nearest = table.vectorSearch(Array.from(row.v)).column(column).refineFactor(100).limit(1);
  await report(nearest, "ANNSubIndex");
}
