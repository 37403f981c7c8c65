// Writes tables whose indexes the Node client has changed, for make-fixtures.mjs's packages.
//   node make-index-fixtures.mjs [outDir]
import path from "node:path";
import { fileURLToPath } from "node:url";
import { lancedb, A, F, struct, arrowTable } from "./make-fixtures.mjs";

const out = path.resolve(process.argv[2] ?? path.dirname(fileURLToPath(import.meta.url)), "updated");
const db = await lancedb.connect(out, { storageOptions: { newTableEnableStableRowIds: "true" } });
const int = new A.Int32(), str = new A.Utf8();
const fields = [F("id", int), F("tag", str), F("body", str), F("s", struct({ x: int }))];
const row = (id, n) => ({ id, tag: "t" + (n % 7), s: { x: n },
  body: n % 29 === 3 ? null : n % 31 === 4 ? "" : Array.from({ length: 1 + (n % 9) }, (_, i) => "w" + ((n * (i + 3) + i * i) % (2 + 3 * i))).join(" ") });
const rows = (from, to, shift = 0) => arrowTable(fields, Array.from({ length: to - from }, (_, i) => row(from + i, from + i + shift)));
const upsert = (t, data) => t.mergeInsert("id").whenMatchedUpdateAll().whenNotMatchedInsertAll().execute(data);

// A row is added, indexed by optimize, and then upserted with others under their stable row ids.
for (const [name, withPosition, optimizeLast] of [["upserted", true, false], ["optimized", false, true]]) {
  const t = await db.createTable(name, rows(0, 400), { mode: "overwrite" });
  await t.createIndex("id", { config: lancedb.Index.btree() });
  await t.createIndex("s.x", { config: lancedb.Index.btree() });
  await t.createIndex("tag", { config: lancedb.Index.bitmap() });
  await t.createIndex("body", { config: lancedb.Index.fts({ withPosition }) });
  await t.add(rows(400, 401));
  await t.optimize({ cleanupOlderThan: new Date() });
  await upsert(t, rows(400, 401, 1000));
  if (optimizeLast) {
    await upsert(t, rows(0, 20, 2000));
    await t.update({ where: "id = 50", values: { tag: "moved", body: "w1 w0 moved" } });
    await t.optimize({ cleanupOlderThan: new Date() });
    await t.update({ where: "id = 51", values: { tag: "moved", body: "w0 w1 moved" } });
  }
}
