// Searches the table "items" with the LanceDB client, before and after that client's own upkeep.
import * as lancedb from "@lancedb/lancedb";

const [directory, vector] = process.argv.slice(2);
const table = await (await lancedb.connect(directory)).openTable("items");

const ids = async (query) => (await query.toArray()).map((row) => row.id);
const how = async (query, step) =>
  (await query.explainPlan(true)).includes(step) ? "by index" : "by scan";

async function search() {
  const indexes = await table.listIndices();
  const statistics = await Promise.all(indexes.map((index) => table.indexStats(index.name)));
  console.log(`unindexed ${statistics.map((index) => index.numUnindexedRows)}`);

  const nearest = table.vectorSearch(JSON.parse(vector)).refineFactor(10).limit(3);
  console.log(`nearest ${await ids(nearest)} ${await how(nearest, "ANNSubIndex")}`);
  const key = table.query().where("id = 2100");
  console.log(`key ${await ids(key)} ${await how(key, "ScalarIndexQuery")}`);
  const kind = table.query().where("kind = 1").limit(10000);
  console.log(`kind ${(await ids(kind)).length} ${await how(kind, "ScalarIndexQuery")}`);

  const words = await ids(table.query().fullTextSearch("w7 w2100"));
  console.log(`words ${words.sort((a, b) => a - b)}`);
  const phrase = new lancedb.PhraseQuery("item w2100", "text");
  console.log(`phrase ${await ids(table.query().fullTextSearch(phrase))}`);
}

await search();
await table.add([{ id: -1, kind: 0, text: "other", v: Array(16).fill(0.5) }]);
await table.optimize();
await search();
