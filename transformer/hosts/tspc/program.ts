import { createHash } from "node:crypto";
import type ts from "typescript";
import { emitFile, type GeneratedFile } from "../../emit/file.js";
import { withRegistrations } from "../../plan/declarations.js";
import { CATALOGUE, isError, messageText } from "../../plan/diagnostics.js";
import { formatWarnings } from "../../project/warnings.js";
import { ProjectReader } from "../../read/project.js";
import { classicCompiler, type TypeScript } from "../../typescript/classic/compiler.js";
import { neverUpToDate } from "./build-info.js";
import { insertGenerated } from "./transform.js";

const VERSION_MARK = "+declaim.";
const extended = new WeakSet<ts.Program>();

export interface ExtendOptions {
  /** Gets the text of the program's warnings, once. Among the diagnostics they would fail the build. */
  printWarnings?(text: string): void;
  /**
   * For a host that shows the program only as it emits. Errors are then among the diagnostics of the emit, and the
   * generated imports are there for the host's own transformers, which may rewrite them.
   */
  isAboutToEmit?: boolean;
}

/** Makes a program of TypeScript 5.9 or 6 report declaim's errors with its own, and emit the generated code. */
export function extendProgram(typescript: TypeScript, program: ts.Program, options: ExtendOptions = {}): ts.Program {
  // After `ts-patch install`, the plugin has already seen the program that `declaim build` makes.
  if (extended.has(program)) return program;
  extended.add(program);
  const reader = new ProjectReader(classicCompiler(typescript, program));
  const outputs = new Map<string, GeneratedFile | undefined>();
  const generatedFor = ({ fileName }: ts.SourceFile): GeneratedFile | undefined => {
    const plan = reader.planOf(fileName);
    if (!outputs.has(fileName)) outputs.set(fileName, plan && emitFile(plan));
    return outputs.get(fileName);
  };
  const errorsIn = (file: ts.SourceFile): ts.Diagnostic[] =>
    (reader.planOf(file.fileName)?.diagnostics ?? []).filter(isError).map((diagnostic) => ({
      category: typescript.DiagnosticCategory.Error,
      code: CATALOGUE[diagnostic.name],
      file,
      start: diagnostic.span.start,
      length: diagnostic.span.end - diagnostic.span.start,
      messageText: messageText(diagnostic),
    }));

  // An incremental build emits a file again only if its version changed, and an edit far away can change its schema.
  for (const file of program.getSourceFiles() as readonly (ts.SourceFile & { version?: string })[]) {
    if (file.version === undefined || file.isDeclarationFile) continue;
    const generated = generatedFor(file);
    const fingerprint =
      generated &&
      JSON.stringify([
        generated,
        reader.planOf(file.fileName)?.registrations,
        errorsIn(file).map((error) => error.messageText),
      ]);
    const [own] = file.version.split(VERSION_MARK);
    file.version = fingerprint
      ? own + VERSION_MARK + createHash("sha256").update(fingerprint).digest("hex").slice(0, 16)
      : own;
  }

  const warn = (): void => options.printWarnings?.(formatWarnings(reader));
  if (options.isAboutToEmit) warn();
  else reportWhileChecking(program, errorsIn, warn);
  const { emit, writeFile: usualWrite } = program as ts.Program & { writeFile: ts.WriteFileCallback };
  neverUpToDate(program, () => reader.allPlans().length > 0);
  program.emit = (target, writeFile = usualWrite, cancellation, onlyDeclarations, transformers = {}, ...rest) => {
    const transform: ts.TransformerFactory<ts.SourceFile> = (context) => (file) => {
      const generated = generatedFor(file);
      return generated && generated.stubs.length + generated.calls.length > 0
        ? insertGenerated(typescript, context, file, generated)
        : file;
    };
    const write: ts.WriteFileCallback = (name, text, byteOrderMark, onError, sources, data) => {
      const plan = /\.d\.[cm]?ts$/.test(name) && sources?.[0] ? reader.planOf(sources[0].fileName) : undefined;
      const whole = plan ? withRegistrations(text, plan.registrations) : text;
      // A builder hashes the text up to this position, to know whether the files that use it must be built again.
      const positions = data as { sourceMapUrlPos?: number } | undefined;
      if (positions?.sourceMapUrlPos) positions.sourceMapUrlPos += whole.length - text.length;
      writeFile(name, whole, byteOrderMark, onError, sources, data);
    };
    const others = transformers.before ?? [];
    const before = options.isAboutToEmit ? [transform, ...others] : [...others, transform];
    const result = emit.call(
      program,
      target,
      write,
      cancellation,
      onlyDeclarations,
      { ...transformers, before },
      ...rest,
    );
    // A builder also emits declarations alone, to see whether they have changed.
    if (!options.isAboutToEmit || onlyDeclarations) return result;
    const errors = (target ? [target] : program.getSourceFiles()).flatMap(errorsIn);
    return { ...result, diagnostics: [...result.diagnostics, ...errors] };
  };
  return program;
}

function reportWhileChecking(
  program: ts.Program,
  errorsIn: (file: ts.SourceFile) => ts.Diagnostic[],
  warn: () => void,
): void {
  const { getSemanticDiagnostics, getGlobalDiagnostics } = program;
  program.getSemanticDiagnostics = (file, ...rest) => [
    ...getSemanticDiagnostics.call(program, file, ...rest),
    ...(file ? [file] : program.getSourceFiles()).flatMap(errorsIn),
  ];
  // Incremental and watch builds ask this instead, and keep the answer until the file's version changes.
  const internal = program as unknown as {
    getBindAndCheckDiagnostics(file: ts.SourceFile, ...rest: unknown[]): ts.Diagnostic[];
  };
  const { getBindAndCheckDiagnostics } = internal;
  internal.getBindAndCheckDiagnostics = (file, ...rest) => [
    ...getBindAndCheckDiagnostics(file, ...rest),
    ...errorsIn(file),
  ];
  // Every driver asks this once the syntax is right, even if it has no file to check again.
  program.getGlobalDiagnostics = (...args) => {
    program.getGlobalDiagnostics = getGlobalDiagnostics;
    warn();
    return getGlobalDiagnostics(...args);
  };
}
