// The editor's open documents, and the projects that read them.
import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Location, Range, TextDocuments } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { Diagnostic, Span } from "../../../plan/diagnostics.js";
import type { OpenProject } from "../../../project/open-project.js";
import { Projects } from "../../../project/projects.js";
import { stampOf } from "../../../support/stamp.js";
import { diagnosticsOf } from "../fixes.js";
import type { Place } from "../mentions.js";

/** A TypeScript file that is open in the editor. */
export interface OpenFile {
  fileName: string;
  document: TextDocument;
}

export function rangeOf(document: TextDocument, { start, end }: Span): Range {
  return { start: document.positionAt(start), end: document.positionAt(end) };
}

export function spanOf(document: TextDocument, { start, end }: Range): Span {
  return { start: document.offsetAt(start), end: document.offsetAt(end) };
}

/** TypeScript 7 would drop a byte order mark that an editor sent, and every offset would be one short. */
export function textForCompiler(document: TextDocument): string {
  return document.getText().replace(/^\ufeff/, " ");
}

export function fileNameOf(uri: string): string {
  return fileURLToPath(uri).replaceAll("\\", "/");
}

/** JavaScript can hold types and uses of a name, but no stub. */
export function isTypeScript(fileName: string): boolean {
  return /\.[cm]?tsx?$/.test(fileName);
}

function isSource(uri: string): boolean {
  return /^file:.*\.[cm]?[jt]sx?$/.test(uri) && !uri.includes("/node_modules/");
}

export class Workspace {
  private opened: Projects | undefined;
  /** For each project in use, and each file whose project could not be read, whether the disk has changed. */
  private readonly diskChecks = new Map<OpenProject | string, () => boolean>();

  constructor(private readonly documents: TextDocuments<TextDocument>) {}

  get openFiles(): OpenFile[] {
    return this.documents.keys().flatMap((uri) => this.fileAt(uri) ?? []);
  }

  fileAt(uri: string): OpenFile | undefined {
    const document = this.documents.get(uri);
    return document && isSource(uri) ? { fileName: fileNameOf(uri), document } : undefined;
  }

  /** Call it when a document opens, changes or closes. */
  follow(uri: string): void {
    const document = this.documents.get(uri);
    if (isSource(uri)) this.opened?.setUnsavedText(fileNameOf(uri), document && textForCompiler(document));
  }

  /** A project that has the file, with the text of every open document. */
  projectOf(fileName: string): OpenProject {
    if (!this.opened) {
      this.opened = new Projects(undefined, { readsReferencedSources: true });
      for (const uri of this.documents.keys()) this.follow(uri);
    }
    const { opened } = this;
    try {
      const project = opened.containing(fileName);
      this.diskChecks.set(project, () => project.update());
      return project;
    } catch (error) {
      const configStamp = (): string => stampOf(opened.nearestConfig(fileName) ?? "");
      const before = configStamp();
      this.diskChecks.set(fileName, () => configStamp() !== before);
      throw error;
    }
  }

  diagnosticsOf(fileName: string): Diagnostic[] {
    return diagnosticsOf(this.projectOf(fileName).reader, fileName);
  }

  /** Has each project compare itself with the disk when it is next used. */
  expire(): void {
    this.opened?.expire();
  }

  /** Whether the disk has changed under any project that was used since the last change. */
  hasChanged(): boolean {
    try {
      if (![...this.diskChecks.values()].some((check) => check())) return false;
    } catch {
      // A tsconfig.json has become unreadable, which the project's next use reports.
    }
    this.diskChecks.clear();
    this.expire();
    return true;
  }

  /** Ends the compilers. Projects open again as they are needed. */
  close(): void {
    this.opened?.close();
    this.opened = undefined;
    this.diskChecks.clear();
  }

  /** Gives a file's text as the editor has it, or would open it. It reads each file once. */
  texts(): (fileName: string) => TextDocument {
    const known = new Map(this.openFiles.map(({ fileName, document }) => [fileName, document]));
    return (fileName) => {
      const document =
        known.get(fileName) ??
        TextDocument.create(
          pathToFileURL(fileName).href,
          "typescript",
          0,
          new TextDecoder().decode(readFileSync(fileName)),
        );
      known.set(fileName, document);
      return document;
    };
  }

  locationsOf(places: readonly Place[]): Location[] {
    const documentOf = this.texts();
    return places.map(({ fileName, span }) => {
      const document = documentOf(fileName);
      return { uri: document.uri, range: rangeOf(document, span) };
    });
  }
}
