import { Reader } from "./reader.js";

/** Reads a value from another process, where it was checked against the arguments of its call. They are not known here. */
export class RelayedReader extends Reader {
  override readonly checksArguments = false;
  override readonly allowsTimeInDay = true;
}
