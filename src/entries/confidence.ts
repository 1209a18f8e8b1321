export type { Assessed } from "../confidence/assessed.js";
