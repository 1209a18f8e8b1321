// TypeScript 7 has no transformers. Its own `tsc` builds the project, and the files that have stubs are then replaced.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import type * as native from "typescript-7/sync";
import { isError } from "../../plan/diagnostics.js";
import { OpenProject } from "../../project/open-project.js";
import { formatWarnings } from "../../project/warnings.js";
import { NativeService } from "../../typescript/native/service.js";
import { formatErrors } from "./native-errors.js";
import { declarationOutputs, javaScriptOutputs, type Outputs } from "./native-output.js";
import { type BuildRequest, EXIT, isPretty } from "./request.js";

export interface ProjectBuild {
  status: number;
  errorCount: number;
}

type CommandLineSwitch = "pretty" | "listFilesOnly" | "showConfig" | "preserveWatchOutput";

/** From the blank line before "Found 2 errors" to the end. */
const SUMMARY = /\r?\nFound \d+ errors?\b[\s\S]*$/;

export class NativeProject {
  readonly project: OpenProject;
  private readonly service: NativeService;

  constructor(
    configPath: string,
    private readonly request: BuildRequest,
    /** Where a project that is not incremental keeps its state between builds. */
    private readonly stateFile?: string,
  ) {
    this.service = new NativeService(request.compiler, request.flags);
    this.project = new OpenProject(configPath, this.service, { ignoresConfigErrors: true });
  }

  get options(): native.CompilerOptions & Partial<Record<CommandLineSwitch, boolean>> {
    return this.project.config.options;
  }

  async build(): Promise<ProjectBuild> {
    const { options, project, service } = this;
    // Loading takes every core, and reading only one.
    const { reader } = project;
    const { compiler } = reader;
    // tsc runs beside the reader, unless the reader may forbid output or a running program may be loading it.
    const early = options.noEmitOnError || this.request.isWatching ? undefined : this.runTsc([]);
    const plans = reader.allPlans();
    const found = plans.flatMap(({ diagnostics }) => diagnostics.filter(isError));
    // As with the compiler's own, these errors wait until the syntax is right.
    const errors =
      found.length > 0 && service.withTexts({}, (program) => program.getSyntacticDiagnostics()).length > 0 ? [] : found;
    const skipsOutput = Boolean(options.noEmitOnError && !options.noEmit && errors.length > 0);
    const emits = !(options.noEmit || options.listFilesOnly || options.showConfig || skipsOutput);
    const outputs = [
      ...(emits && !options.emitDeclarationOnly ? javaScriptOutputs(service, compiler, plans) : []),
      ...(emits && (options.declaration || options.composite) ? declarationOutputs(service, plans) : []),
    ];
    const tsc = await (early ?? this.runTsc(skipsOutput ? ["--noEmit"] : []));
    if (tsc.status === EXIT.success || !options.noEmitOnError) writeOutputs(outputs);

    if (!options.listFilesOnly && !options.showConfig) process.stdout.write(formatWarnings(reader));
    const pretty = isPretty(options);
    const theirCount = stripVTControlCharacters(tsc.output).match(/^(\S.*(: | - ))?error TS\d+: /gm)?.length ?? 0;
    const errorCount = errors.length + theirCount;
    if (errors.length === 0) {
      process.stdout.write(tsc.output);
      return { status: tsc.status, errorCount };
    }
    const summary = pretty ? `\nFound ${errorCount} error${errorCount === 1 ? "" : "s"}.\n\n` : "";
    process.stdout.write(formatErrors(service, compiler, errors, pretty) + tsc.output.replace(SUMMARY, "") + summary);
    return { status: skipsOutput ? EXIT.outputSkipped : tsc.status || EXIT.outputWritten, errorCount };
  }

  private async runTsc(more: string[]): Promise<{ status: number; output: string }> {
    const { options, request, stateFile } = this;
    const args = [
      join(request.compiler.folder, "bin/tsc"),
      ...["--project", this.project.configPath, ...request.flags, "--pretty", String(isPretty(options)), ...more],
      ...(stateFile && !options.incremental && !options.composite
        ? ["--incremental", "--tsBuildInfoFile", stateFile]
        : []),
    ];
    const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
    const [output, [status]] = await Promise.all([text(child.stdout), once(child, "close")]);
    return { status: status ?? EXIT.outputSkipped, output };
  }
}

/** A file that would not change keeps its time, as other tools watch it. */
export function writeOutputs(outputs: Outputs): void {
  for (const [path, content] of outputs) {
    if (existsSync(path) && readFileSync(path, "utf8") === content) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}
