// Prints the table "items" as the LanceDB client reads it, with its blobs as text.
import * as lancedb from "@lancedb/lancedb";

const table = await (await lancedb.connect(process.argv[2])).openTable("items");
console.log((await table.schema()).fields.map((field) => field.name).join());

const rows = await table.query().withRowId().toArray();
rows.sort((a, b) => Number(a.id) - Number(b.id));
const blobs = await table.fetchBlobs("image", rows.map((row) => row._rowid));
rows.forEach(({ id, lang, doc, source, v }, i) => {
  const image = blobs[i] === null ? null : Buffer.from(blobs[i]).toString();
  console.log(JSON.stringify([Number(id), lang, doc, source, v, image]));
});
