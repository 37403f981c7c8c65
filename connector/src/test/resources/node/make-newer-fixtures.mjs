// Writes tables with features that lance-core 7 does not know.
//   npm i @lancedb/lancedb@0.40.0 apache-arrow@18 && node make-newer-fixtures.mjs outDir
import { createRequire } from "node:module";
import path from "node:path";
const require = createRequire(import.meta.url);
const { connect, Index } = require("@lancedb/lancedb");
const A = require("apache-arrow");

const db = await connect(path.resolve(process.argv[2]));
const schema = new A.Schema([
  new A.Field("id", new A.Int32(), false), new A.Field("s", new A.Utf8(), true), new A.Field("n", new A.Int32(), true)]);
const rows = (from, to) => Array.from({ length: to - from }, (_, i) => ({ id: from + i, s: `word${from + i} common`, n: 0 }));

// Two fragments of ten rows, and in version 3 the index s_idx.
for (const [name, config, stable] of [
  ["text_blocks", Index.fts({ blockSize: 256 }), false],
  ["text_blocks_stable", Index.fts({ blockSize: 256 }), true],
  ["substrings_stable", Index.fm(), true]]) {
  const table = await db.createTable(name, rows(0, 10), { schema, storageOptions: { newTableEnableStableRowIds: `${stable}` } });
  await table.add(rows(10, 20));
  await table.createIndex("s", { config });
}

// Five rows in the table, and two more in its MemWAL.
const logged = await db.createTable("logged", rows(0, 5), { schema });
await logged.setUnenforcedPrimaryKey("id");
await logged.setLsmWriteSpec({ specType: "unsharded" });
await logged.mergeInsert("id").whenMatchedUpdateAll().whenNotMatchedInsertAll().execute(rows(5, 7));
await logged.closeLsmWriters();
