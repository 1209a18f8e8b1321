// The cases in evals/command.csv were written for this example, and are model-labelled.
import type { Quote } from "declaim";

export interface Command {
  device: "lights" | "heating" | "music";
  change: "on" | "off" | "up" | "down";
  /** Only if the request names it. */
  room?: string & Quote<"request">;
}

/**
 * @system You turn what someone says at home into a command.
 * @prompt {request}
 */
export declare function command(request: string): Promise<Command>;
