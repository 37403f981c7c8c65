// Works on the vector column "v" of a table with the LanceDB client.
//   DIRECTORY TABLE index TYPE METRIC [BITS] | update | recall METRIC
import * as lancedb from "@lancedb/lancedb";

const [directory, name, action, ...rest] = process.argv.slice(2);
const table = await (await lancedb.connect(directory)).openTable(name);

const actions = {
  index: (type, distanceType, bits) =>
    table.createIndex("v", {
      config: lancedb.Index[type]({ distanceType, numBits: bits && Number(bits) }),
    }),

  // Turns every other vector round, which leaves its old entry in the index.
  async update() {
    const rows = await table.query().where("id % 2 = 0").toArray();
    await table
      .mergeInsert("id")
      .whenMatchedUpdateAll()
      .execute(rows.map((row) => ({ id: row.id, v: Array.from(row.v, (number) => -number) })));
  },

  async recall(metric) {
    const ids = async (query) => (await query.toArray()).map((row) => row.id);
    const queries = await table.query().where("id % 200 = 11").toArray();
    let found = 0;
    for (const { v } of queries) {
      const search = () => table.vectorSearch(Array.from(v)).distanceType(metric).limit(10);
      const nearest = await ids(search().bypassVectorIndex());
      found += (await ids(search())).filter((id) => nearest.includes(id)).length;
    }
    console.log(found / (10 * queries.length));
  },
};
await actions[action](...rest);
