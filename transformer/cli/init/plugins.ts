// Adds declaim's plugins to a project's config files.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withPluginAdded } from "../../hosts/bundlers/edit-config.js";
import { shownPath } from "../../project/describe.js";
import type { OpenProject } from "../../project/open-project.js";
import { isTransformerEntry, isWholeEntry, PLUGIN_ENTRY } from "../setup/plugin-entry.js";
import type { Host } from "./hosts.js";
import { setValue, valueAt } from "./json.js";

/** Reports a change that was made to a file. */
export type Note = (path: string, change: string) => void;

const PLUGINS = ["compilerOptions", "plugins"];
/** In a line that is not commented out. */
const NAMES_DECLAIM = /^(?![ \t]*(\/\/|#)).*declaim\//m;
const EDITOR_ENTRY = { name: "declaim/editor" };

/** With an index of -1, it is added. */
function setEntry(project: OpenProject, index: number, entry: object): void {
  const { configPath, plugins } = project;
  // A list of its own replaces the one that it inherits.
  if (valueAt(configPath, PLUGINS)) setValue(configPath, [...PLUGINS, index], entry);
  else setValue(configPath, PLUGINS, [...plugins.filter((_, at) => at !== index), entry]);
  project.update();
}

export function addTransformerEntry(project: OpenProject, note: Note): void {
  const index = project.plugins.findIndex(isTransformerEntry);
  if (isWholeEntry(project.plugins[index] ?? {})) return;
  setEntry(project, index, PLUGIN_ENTRY);
  note(project.configPath, `${index < 0 ? "added" : "completed"} the plugin entry`);
}

export function addEditorEntry(project: OpenProject, note: Note): void {
  if (project.plugins.some((entry) => entry?.name === EDITOR_ENTRY.name)) return;
  setEntry(project, -1, EDITOR_ENTRY);
  note(project.configPath, "added the editor's plugin");
}

/** Adds each plugin where that is a plain edit. Gives the steps that are left to the user. */
export function addHostPlugins(project: OpenProject, hosts: Host[], folder: string, note: Note): string[] {
  return hosts.flatMap((host) => {
    const { name, entry, file, advice } = host;
    if (file && NAMES_DECLAIM.test(readFileSync(file, "utf8"))) return [];
    const changed = addHostPlugin(project, host, folder);
    if (changed) note(changed, `added declaim/${entry}`);
    const place = file ? shownPath(file) : "its config";
    return changed ? [] : `Unless ${name} has declaim's plugin already, add it in ${place}: ${advice}.`;
  });
}

/** Gives the file that it changed. */
function addHostPlugin(project: OpenProject, { entry, file }: Host, folder: string): string | undefined {
  if (entry === "bun" && !file) {
    const [path, line] = [join(folder, "bunfig.toml"), 'preload = ["declaim/bun"]\n'];
    writeFileSync(path, `${line}\n[test]\n${line}`, { flag: "wx" });
    return path;
  }
  if (!file || entry === "bun") return undefined;
  if (entry === "nest") {
    const { builder = "tsc", webpack } = Object(valueAt(file, ["compilerOptions"]));
    if (webpack || (builder.type ?? builder) !== "tsc") return undefined;
    setValue(file, [...PLUGINS, -1], "declaim/nest");
    return file;
  }
  const text = readFileSync(file, "utf8");
  // Writing back a file that is not UTF-8 would lose the bytes that could not be read.
  const isEditable = entry !== "jest" && !file.endsWith(".json") && !text.includes("\ufffd");
  const edited = isEditable ? withPluginAdded(project, text, entry) : undefined;
  if (edited !== undefined) writeFileSync(file, edited);
  return edited && file;
}
