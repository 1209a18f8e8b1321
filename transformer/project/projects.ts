// Which project a file belongs to. A bundler or an editor hands over files, and knows nothing of tsconfig.json.
import { existsSync } from "node:fs";
import { dirname, relative } from "node:path";
import { nearestFolderWith } from "../support/nearest.js";
import { configPathOf, type OpenOptions, type OpenProject, openProject, UsageError } from "./open-project.js";

export class Projects {
  private readonly opened = new Map<string, OpenProject>();
  /** For a project, a copy of it with one file that its `tsconfig.json` leaves out. */
  private readonly projectsWithExtraFile = new Map<OpenProject, { copy: OpenProject; fileName: string }>();
  private readonly upToDate = new Set<OpenProject>();
  private readonly toReload = new Set<OpenProject>();
  private readonly unsaved = new Map<string, string>();

  /** With `chosenConfig`, every file is read with that `tsconfig.json`. */
  constructor(
    private readonly chosenConfig: string | undefined,
    private readonly options: OpenOptions = {},
  ) {}

  /** Projects are compared with the disk once after each call of this, and not once for each file. */
  expire(): void {
    this.upToDate.clear();
  }

  /** Reads it anew after the next `expire`: what fixes an error, such as an install, may touch no file that it has. */
  markForReload(project: OpenProject): void {
    this.toReload.add(project);
  }

  /** As `OpenProject.setUnsavedText`, for every project, and for those that are opened later. */
  setUnsavedText(path: string, text: string | undefined): void {
    if (text === undefined) this.unsaved.delete(path);
    else this.unsaved.set(path, text);
    for (const project of this.all()) project.setUnsavedText(path, text);
  }

  close(): void {
    for (const project of this.all()) project.close();
  }

  nearestConfig(fileName: string): string | undefined {
    const place = this.chosenConfig ?? nearestFolderWith("tsconfig.json", dirname(fileName));
    return place && configPathOf(place);
  }

  /** The project whose settings apply to a file. It loads no program. */
  homeOf(path: string): OpenProject | undefined {
    const fileName = path.replaceAll("\\", "/");
    const configPath = this.nearestConfig(fileName);
    if (!configPath) return undefined;
    if (this.chosenConfig && !existsSync(configPath)) {
      const rule = "A relative path in the option tsconfig, or in DECLAIM_TSCONFIG, starts at the current folder.";
      throw new UsageError(`There is no ${configPath}. ${rule}`);
    }
    const family = new Set([this.at(configPath)]);
    // A solution, as in Vite's template, lists no file itself and refers to the projects that do.
    for (const project of family) {
      if (project.config.rootNames.includes(fileName)) return project;
      for (const reference of project.references) family.add(this.at(reference));
    }
    const [nearest] = family;
    if (nearest && size(nearest) > 0) return nearest;
    return [...family].sort((a, b) => distance(a, fileName) - distance(b, fileName) || size(b) - size(a))[0];
  }

  /** A project whose program has the file. */
  containing(fileName: string): OpenProject {
    const home = this.homeOf(fileName);
    if (!home)
      throw new UsageError("There is no tsconfig.json in this file's folder or above it. Run: npx declaim init");
    if (home.config.rootNames.includes(fileName)) return home;
    // Such files join a copy, one at a time. Else a test's registration would change the schemas that are read after it.
    const extended = this.projectsWithExtraFile.get(home) ?? { copy: this.open(home.configPath), fileName };
    this.projectsWithExtraFile.set(home, { ...extended, fileName });
    if (extended.fileName !== fileName) extended.copy.exclude(extended.fileName);
    extended.copy.include(fileName);
    return this.refreshed(extended.copy);
  }

  private all(): OpenProject[] {
    return [...this.opened.values(), ...[...this.projectsWithExtraFile.values()].map(({ copy }) => copy)];
  }

  private open(configPath: string): OpenProject {
    const project = openProject(configPath, this.options);
    for (const [path, text] of this.unsaved) project.setUnsavedText(path, text);
    return project;
  }

  private at(configPath: string): OpenProject {
    const known = this.opened.get(configPath);
    if (known) return this.refreshed(known);
    const project = this.open(configPath);
    this.opened.set(configPath, project);
    this.upToDate.add(project);
    return project;
  }

  private refreshed(project: OpenProject): OpenProject {
    if (!this.upToDate.has(project)) project.update(this.toReload.delete(project));
    this.upToDate.add(project);
    return project;
  }
}

function size({ config }: OpenProject): number {
  return config.rootNames.length;
}

/** How many folders up from a file the nearest one is that holds a file of the project. */
function distance({ config }: OpenProject, fileName: string): number {
  const levelsUp = (other: string): number => relative(dirname(fileName), other).match(/\.\.[\\/]/g)?.length ?? 0;
  return config.rootNames.reduce((least, other) => Math.min(least, levelsUp(other)), Number.MAX_SAFE_INTEGER);
}
