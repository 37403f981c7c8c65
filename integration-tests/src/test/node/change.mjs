// Appends to, updates or optimizes the table "items" with the LanceDB client, and prints the
// tables that it sees and the sum of the column n.
import * as lancedb from "@lancedb/lancedb";

const database = await lancedb.connect(process.argv[2]);
const table = await database.openTable("items");
const changes = {
  append: () => table.add([0, 1, 2].map((day) => ({ id: 1000 + day, day, n: 1 }))),
  update: () => table.update({ where: "id < 10", values: { day: 2, n: 100 } }),
  optimize: () => table.optimize({ cleanupOlderThan: new Date() }),
};
await changes[process.argv[3]]();
const rows = await table.query().toArray();
console.log(`${await database.tableNames()}|${rows.reduce((sum, row) => sum + row.n, 0)}`);
