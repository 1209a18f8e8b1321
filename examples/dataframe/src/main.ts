import { type ColumnTable, table } from "arquero";
import { schemaOf } from "declaim";
import { listIngredients } from "./ingredients.js";

const schema = schemaOf<ColumnTable>();
console.log("The schema that the build generated for ColumnTable:");
console.log(
  JSON.stringify({ name: schema.name, description: schema.description, parameters: schema.parameters }, null, 2),
);

const text = schema.serialize(table({ A: [1, 2, 3], B: [4, 5, 6] }));
console.log(`\nA table, serialized: ${text}\nAnd parsed again:`);
console.table(schema.parse(text).objects());

const dish = process.argv.slice(2).join(" ").trim() || "lasagna";
console.log(`\nlistIngredients(${JSON.stringify(dish)})`);
// The model is the one given to setDefaults, or else the one that DECLAIM_MODEL names.
const ingredients = await listIngredients(dish);
console.table(ingredients.objects());
