// Scans a table with the LanceDB client, and prints every 499th id's row as JSON.
import * as lancedb from "@lancedb/lancedb";

const table = await (await lancedb.connect(process.argv[2])).openTable("items");
const rows = await table.query().toArrow();
const ids = rows.getChild("id").toArray();
const sample = [...ids.keys()].filter((i) => ids[i] % 499 === 0).sort((a, b) => ids[a] - ids[b]);
sample.forEach((i) => console.log(JSON.stringify(rows.get(i))));
