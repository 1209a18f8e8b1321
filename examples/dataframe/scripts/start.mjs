import { buildExample } from "./prepare.mjs";

buildExample();
// Not a static import, as the example can reach declaim only once it is built.
await import("./run.mjs");
