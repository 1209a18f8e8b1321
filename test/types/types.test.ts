// One test file, so that the compiler and its libraries are loaded once.
import { describe } from "vitest";

describe("built-in types", async () => void (await import("./built-in.js")));
describe("composed types", async () => void (await import("./composed.js")));
describe("constraints and comments", async () => void (await import("./constraints.js")));
describe("days", async () => void (await import("./days.js")));
describe("values from another realm", async () => void (await import("./realms.js")));
describe("data frames", async () => void (await import("./data-frames.js")));
describe("classes and registrations", async () => void (await import("./classes.js")));
describe("packages and generated clients", async () => void (await import("./packages.js")));
describe("mapped types that lose their declarations", async () => void (await import("./mapped.js")));
describe("type parameters", async () => void (await import("./type-parameters.js")));
describe("large types", async () => void (await import("./large.js")));
describe("renamed calls", async () => void (await import("./renamed-calls.js")));
describe("odd names", async () => void (await import("./names.js")));
describe("dialects", async () => void (await import("../schema/dialects.js")));
