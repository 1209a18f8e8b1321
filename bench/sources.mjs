// The same functions, as each library's user would write them. Function 0 is the one that is called. Each of the
// others has a field of its own, so that no library can share one schema among them.
const each = (first, count, write) => Array.from({ length: count }, (_, at) => write(first + at)).join("\n");

const types = (n) => `
export interface Product${n} {
  id: number;
  name: string;
  description: string;
  price: number & tags.Minimum<0>;
  inStock: boolean;
  category: "home" | "garden" | "office";
  tags: string[];
  note: string | null;${n > 0 ? `\n  field${n}: string;` : ""}
}
export interface Catalogue${n} {
  title: string;
  products: Product${n}[];
}`;

const stub = (n) => `${types(n)}
/** @prompt Write catalogue ${n} of {topic}. */
export declare function subject${n}(topic: string): Promise<Catalogue${n}>;`;

export const declaimSource = (count, first = 0) => `import type { tags } from "declaim";\n${each(first, count, stub)}`;

export const typiaSource = () => `import typia, { type tags } from "typia";
${types(0)}
export const subject0 = typia.json.createAssertParse<Catalogue0>();`;

const zodSchema = (n) => `
export const subject${n} = z.object({
  title: z.string(),
  products: z.array(z.object({
    id: z.number(),
    name: z.string(),
    description: z.string(),
    price: z.number().min(0),
    inStock: z.boolean(),
    category: z.enum(["home", "garden", "office"]),
    tags: z.array(z.string()),
    note: z.string().nullable(),${n > 0 ? `\n    field${n}: z.string(),` : ""}
  })),
});`;

export const zodSource = (count) => `import * as z from "zod";\n${each(0, count, zodSchema)}`;

/** The bare SDK is sent the same schema, written out. */
export const bareSource = (schema) => `export const subject0 = ${JSON.stringify(schema)};`;

const bamlFunction = (n) => `
class Product${n} {
  id float
  name string
  description string
  price float @assert(least, {{ this >= 0 }})
  inStock bool
  category "home" | "garden" | "office"
  tags string[]
  note string?${n > 0 ? `\n  field${n} string` : ""}
}
class Catalogue${n} {
  title string
  products Product${n}[]
}
function Subject${n}(topic: string) -> Catalogue${n} {
  client Loopback
  prompt #"Write catalogue ${n} of {{ topic }}. {{ ctx.output_format }}"#
}`;

export const bamlSource = (count, version) => `
generator target {
  output_type "typescript"
  output_dir "../"
  version "${version}"
}
client<llm> Loopback {
  provider "openai-generic"
  options {
    base_url env.BENCH_URL
    api_key "dummy"
    model "bench"
  }
}
${each(0, count, bamlFunction)}`;
