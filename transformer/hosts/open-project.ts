import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { ProjectReader } from "../read/project.js";
import { classicCompiler, type TypeScript } from "./classic-compiler.js";

/** A fault in the command line or the set-up, which is shown without a stack. */
export class UsageError extends Error {}

export interface OpenProject {
  configPath: string;
  reader: ProjectReader;
  /** The `plugins` of its `tsconfig.json`, after `extends`. */
  plugins: readonly Record<string, unknown>[];
}

/** Reads a project, given its folder or its `tsconfig.json`, with the compiler that the project has installed. */
export function openProject(path: string): OpenProject {
  const given = resolve(path);
  const configPath = statSync(given, { throwIfNoEntry: false })?.isDirectory() ? join(given, "tsconfig.json") : given;
  const typescript: TypeScript = createRequire(configPath)("typescript");
  const refuse = ({ messageText }: import("typescript").Diagnostic): never => {
    throw new UsageError(typescript.flattenDiagnosticMessageText(messageText, "\n"));
  };
  const host = { ...typescript.sys, onUnRecoverableConfigFileDiagnostic: refuse };
  const config = typescript.getParsedCommandLineOfConfigFile(configPath, undefined, host);
  if (!config) throw new UsageError(`${configPath} cannot be read.`);
  const { fileNames: rootNames, options, projectReferences, errors } = config;
  if (errors[0]) refuse(errors[0]);
  const program = typescript.createProgram({ rootNames, options, projectReferences });
  const plugins = (options.plugins ?? []) as unknown as Record<string, unknown>[];
  return { configPath, reader: new ProjectReader(classicCompiler(typescript, program)), plugins };
}
