export type { Assessed } from "../confidence/assessed.js";
export type { Calibration } from "../confidence/calibration.js";
