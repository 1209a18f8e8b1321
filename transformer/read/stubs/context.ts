import type { Report } from "../../plan/diagnostics.js";
import type { Compiler } from "../compiler.js";
import type { TypeReader } from "../types/reader.js";
import type { StubScope } from "./scope.js";

export interface FileContext {
  compiler: Compiler;
  types: TypeReader;
  report: Report;
}

export interface StubContext extends FileContext {
  scope: StubScope;
}
