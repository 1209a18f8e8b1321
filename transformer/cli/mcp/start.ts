// What the command tells the process that serves.

export interface Start {
  file: string;
  /** Without one, it serves on `PROTOCOL_FD`. */
  port: number | undefined;
  /** Why an exported function cannot be a tool, by its export's name. */
  problems: [key: string, problem: string][];
}

export const PROTOCOL_FD = 3;

/** The export that is added to the file: a list of each function's key, and what the build generated for its tool. */
export const DEFINITIONS = "$declaimToolDefinitions";
