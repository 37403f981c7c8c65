// Prints a table's indexes, and the ids that a search finds for each word.
import * as lancedb from "@lancedb/lancedb";

const [directory, name, ...words] = process.argv.slice(2);
const table = await (await lancedb.connect(directory)).openTable(name);

console.log(`${(await table.listIndices()).map((index) => index.name)}`);
for (const word of words) {
  const rows = await table.query().fullTextSearch(word).limit(100).toArray();
  console.log(`${word}: ${rows.map((row) => row.id).sort((a, b) => a - b)}`);
}
