// `declaim build` on TypeScript 5.9 and 6: the compiler's own drivers, around a program that knows stubs.
import { resolve } from "node:path";
import type ts from "typescript";
import { UsageError } from "../../support/usage-error.js";
import type { TypeScript } from "../../typescript/classic/compiler.js";
import { extendProgram } from "../tspc/program.js";
import { withOwnBuildInfo } from "./own-build-info.js";
import { type BuildRequest, EXIT, isPretty } from "./request.js";

/** What `tsc` reports with. These are exported but not declared, and neither version will change again. */
interface Internals {
  createDiagnosticReporter(system: ts.System, pretty: boolean): ts.DiagnosticReporter;
  createWatchStatusReporter(system: ts.System, pretty: boolean): ts.WatchStatusReporter;
  getErrorSummaryText(count: number, files: unknown, newLine: string, system: ts.System): string;
  convertToOptionsWithAbsolutePaths(options: ts.CompilerOptions, resolve: (path: string) => string): ts.CompilerOptions;
  emitFilesAndReportErrorsAndGetExitStatus(
    program: ts.Program | ts.BuilderProgram,
    report: ts.DiagnosticReporter,
    write: (line: string) => void,
    summarize?: ts.ReportEmitErrorSummary,
  ): number;
}

type Api = TypeScript & Internals;

export function buildClassic(request: BuildRequest): number {
  const typescript: Api = request.compiler.require("typescript");
  return (request.withReferences ? buildSolution : buildProject)(typescript, request);
}

function buildProject(typescript: Api, { configPath, flags, isWatching }: BuildRequest): number {
  const { sys } = typescript;
  const given = typescript.parseCommandLine(flags);
  throwIfInvalid(typescript, given.errors, given.fileNames);
  const overrides = typescript.convertToOptionsWithAbsolutePaths(given.options, (path) => resolve(path));
  const onUnRecoverableConfigFileDiagnostic = (error: ts.Diagnostic): void => throwIfInvalid(typescript, [error], []);
  const config = typescript.getParsedCommandLineOfConfigFile(configPath, overrides, {
    ...sys,
    onUnRecoverableConfigFileDiagnostic,
  }) as ts.ParsedCommandLine;
  const { options, fileNames: rootNames, projectReferences } = config;
  const { report, status, summarize } = reporters(typescript, options);
  const createBuilder = builderFactory(typescript);
  if (isWatching) {
    const host = typescript.createWatchCompilerHost(
      ...([configPath, overrides, sys, createBuilder, report, status, given.watchOptions] as const),
    );
    typescript.createWatchProgram(parsingAsTsc(typescript, host));
    return EXIT.success;
  }
  const configFileParsingDiagnostics = typescript.getConfigFileParsingDiagnostics(config);
  const inputs = { rootNames, options, projectReferences, configFileParsingDiagnostics };
  const isIncremental = options.incremental || options.composite;
  const host = parsingAsTsc(
    typescript,
    isIncremental ? typescript.createIncrementalCompilerHost(options) : typescript.createCompilerHost(options),
  );
  const program = isIncremental
    ? typescript.createIncrementalProgram({ ...inputs, host, createProgram: createBuilder })
    : createProgram(typescript, { ...inputs, host });
  const write = (line: string): void => sys.write(line + sys.newLine);
  return typescript.emitFilesAndReportErrorsAndGetExitStatus(program, report, write, summarize);
}

function buildSolution(typescript: Api, { configPath, flags, isWatching }: BuildRequest): number {
  const { sys } = typescript;
  const { buildOptions, watchOptions, projects, errors } = typescript.parseBuildCommand([configPath, ...flags]);
  throwIfInvalid(typescript, errors, []);
  const { report, status, summarize } = reporters(typescript, buildOptions as ts.CompilerOptions);
  const progress = typescript.createBuilderStatusReporter(sys, summarize !== undefined);
  const parts = [sys, builderFactory(typescript), report, progress] as const;
  if (isWatching) {
    const host = parsingAsTsc(
      typescript,
      withOwnBuildInfo(typescript.createSolutionBuilderWithWatchHost(...parts, status)),
    );
    typescript.createSolutionBuilderWithWatch(host, projects, { ...buildOptions, watch: true }, watchOptions).build();
    return EXIT.success;
  }
  const host = parsingAsTsc(typescript, withOwnBuildInfo(typescript.createSolutionBuilderHost(...parts, summarize)));
  const builder = typescript.createSolutionBuilder(host, projects, buildOptions);
  return buildOptions.clean ? builder.clean() : builder.build();
}

function createProgram(typescript: TypeScript, inputs: ts.CreateProgramOptions): ts.Program {
  return extendProgram(typescript, typescript.createProgram(inputs), { printWarnings: typescript.sys.write });
}

function builderFactory(typescript: TypeScript): ts.CreateProgram<ts.EmitAndSemanticDiagnosticsBuilderProgram> {
  return (rootNames = [], options = {}, host, earlier, configFileParsingDiagnostics, projectReferences) => {
    // A builder that was read from `.tsbuildinfo` has no program.
    const oldProgram = (earlier as { getProgramOrUndefined(): ts.Program } | undefined)?.getProgramOrUndefined();
    const inputs = { rootNames, options, host, oldProgram, configFileParsingDiagnostics, projectReferences };
    return typescript.createEmitAndSemanticDiagnosticsBuilderProgram(
      createProgram(typescript, inputs),
      host as ts.BuilderProgramHost,
      earlier,
      configFileParsingDiagnostics,
    );
  };
}

function parsingAsTsc<Host extends object>(typescript: TypeScript, host: Host): Host {
  return Object.assign(host, { jsDocParsingMode: typescript.JSDocParsingMode.ParseForTypeErrors });
}

interface Reporters {
  report: ts.DiagnosticReporter;
  status: ts.WatchStatusReporter;
  summarize?: ts.ReportEmitErrorSummary;
}

function reporters(typescript: Api, options: ts.CompilerOptions): Reporters {
  const { sys } = typescript;
  const pretty = isPretty(options as { pretty?: boolean });
  return {
    report: typescript.createDiagnosticReporter(sys, pretty),
    status: typescript.createWatchStatusReporter(sys, pretty),
    summarize: pretty
      ? (count, files) => sys.write(typescript.getErrorSummaryText(count, files, sys.newLine, sys))
      : undefined,
  };
}

function throwIfInvalid(typescript: TypeScript, [error]: ts.Diagnostic[], [fileName]: string[]): void {
  if (error) throw new UsageError(typescript.flattenDiagnosticMessageText(error.messageText, "\n"));
  if (fileName) throw new UsageError(`Name a project with -p, not a file: ${fileName}`);
}
