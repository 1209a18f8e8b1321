export { launchBrowser } from "./browser.js";
export { ROOT } from "./install.js";
export { attempt, run, start } from "./process.js";
export { emptyProject, type Files, installedProject, type Project } from "./project.js";
export * from "./versions.js";
