export { type AssessOptions, assess } from "../confidence/assess.js";
export type { Assessed } from "../confidence/assessed.js";
export { type CalibrateOptions, calibrate } from "../confidence/calibrate.js";
export type { Calibration } from "../confidence/calibration.js";
export { cascade } from "../confidence/cascade.js";
export type { LearnedFile } from "../learned/file.js";
export { type LearnedOptions, learned } from "../learned/learned.js";
