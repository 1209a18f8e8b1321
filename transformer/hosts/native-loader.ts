import type * as native from "typescript-7/sync";
import type { Compiler } from "../read/compiler.js";
import type { Installed } from "./installed.js";
import type { Config, Loader } from "./loader.js";
import { nativeCompiler } from "./native-compiler.js";

/** Holds one process of TypeScript 7, which keeps a file's tree for as long as any snapshot has it. */
export class NativeLoader implements Loader {
  readonly sync: typeof native;
  readonly api: native.API;
  private snapshot: native.Snapshot | undefined;

  constructor(private readonly installed: Installed) {
    this.sync = installed.require("typescript/sync");
    this.api = new this.sync.API({ cwd: process.cwd() });
  }

  readConfig(configPath: string): Config {
    const { fileNames, projectReferences = [], options, errors } = this.api.parseConfigFile(configPath);
    return {
      rootNames: fileNames,
      references: projectReferences.map(({ path }) => path),
      options: { ...options },
      errors: errors.map((error) => ({ code: error.code, message: this.sync.flattenDiagnosticMessage(error, "\n") })),
    };
  }

  load({ rootNames, references, options }: Config): Compiler {
    const earlier = this.snapshot;
    // As tsc does, and an editor doesn't, read a referenced project's declarations and not its sources.
    const compilerOptions = { ...options, disableSourceOfProjectReferenceRedirect: true };
    const projectReferences = references.map((path) => ({ path }));
    const snapshot = this.api.createSnapshot({
      createPrograms: [{ rootFiles: rootNames, compilerOptions, options: { projectReferences } }],
    });
    this.snapshot = snapshot;
    earlier?.dispose();
    const { SyntaxKind } = this.installed.require("typescript/ast");
    return nativeCompiler({ ...this.sync, SyntaxKind }, this.api, snapshot.operation.createdPrograms[0]);
  }

  close(): void {
    this.api.close();
  }
}
