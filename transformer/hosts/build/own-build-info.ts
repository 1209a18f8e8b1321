// A build of references skips a project whose `.tsbuildinfo` is newer than its sources, with no look at the output.
// If plain `tsc` wrote that output, it has no stubs. So declaim marks the files that it writes, and reads no others.
import type ts from "typescript";

/** The option `tsBuildInfoFile` allows any name, so the file is known by its text. */
function isUnmarked(text: string): boolean {
  return /^\{"(?:fileNames|root)":/.test(text) && /"version":"[^"]*"\}$/.test(text.slice(-100));
}

export function withOwnBuildInfo<Host extends Pick<ts.System, "readFile"> & Partial<Pick<ts.System, "writeFile">>>(
  host: Host,
): Host {
  const { readFile, writeFile } = host;
  host.readFile = (path, encoding) => {
    const text = readFile(path, encoding);
    return text && isUnmarked(text) ? undefined : text;
  };
  host.writeFile = (path, text, byteOrderMark) =>
    writeFile?.(path, isUnmarked(text) ? `{"declaim":2,${text.slice(1)}` : text, byteOrderMark);
  return host;
}
