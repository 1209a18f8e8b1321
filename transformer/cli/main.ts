#!/usr/bin/env node
// Declares the commands. Each one's code is loaded only when it runs.
import { Command, CommanderError, Option } from "commander";
import { enableCompileCache } from "../support/compile-cache.js";
import { UsageError } from "../support/usage-error.js";
import { addEvalCommands } from "./eval/commands.js";
import { addRunFlags, existingFile, exitWith, PROJECT_FLAG, portNumber, wholeNumber } from "./flags.js";
import { addLearnCommand } from "./learn/command.js";

enableCompileCache();

const program = new Command("declaim")
  .description("Declare a TypeScript function; the compiler writes the call to a language model.")
  .version(require("../../../package.json").version, "--version", "Print declaim's version.")
  .helpOption("-h, --help", "Print this help.")
  .helpCommand("help [command]", "Print a command's flags.")
  .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, "declaim:")) })
  .enablePositionalOptions()
  .exitOverride();

program
  .command("init")
  .description("Set the project up, and add a first stub.")
  .option(...PROJECT_FLAG, ".")
  .action(exitWith(async (flags) => (await import("./init.js")).init(flags)));

program
  .command("build")
  .description("Compile as tsc does, with the stubs.")
  .argument("[flags...]", "Any of tsc's other flags, such as --outDir.")
  .option(...PROJECT_FLAG)
  .option("-w, --watch", "Build again after each change.")
  .option("-b, --build [path]", "Build the referenced projects too.")
  .allowUnknownOption()
  .action(exitWith(async (compilerFlags, flags) => (await import("./build.js")).build(compilerFlags, flags)));

program
  .command("inspect")
  .description("Print each stub's prompt, schema and registrations.")
  .argument("[stub...]", "The stubs' names. With none, every stub.")
  .option(...PROJECT_FLAG, ".")
  .option("--json", "Print an array of JSON objects.")
  .option("--code", "Print the generated code.")
  .option("--out <folder>", "Write each schema to a file, to commit and diff.")
  .option("--html <file>", "Write the studio's read-only views as one .html file, to share.")
  .option("--dialect <name>", "Show schemas as they are sent to openai, anthropic or llamacpp.")
  .action(exitWith(async (names, flags) => (await import("./inspect.js")).inspect(names, flags)));

addRunFlags(
  program
    .command("check")
    .description("Report mistakes in stubs and in the set-up.")
    .option(...PROJECT_FLAG, ".")
    .option("--dialect <name>", "Also name each stub that loses strict mode on openai, anthropic or llamacpp, and why.")
    .option("--live", "Also send each stub's schemas to its model, and report what the provider refuses."),
).action(exitWith(async (flags) => (await import("./check.js")).check(flags)));

addRunFlags(program.command("studio"))
  .description("See and try every stub in a browser.")
  .option(...PROJECT_FLAG, ".")
  .option("--port <port>", "The port, on 127.0.0.1. (default: a free one)", portNumber)
  .action(exitWith(async (flags) => (await import("./studio.js")).studio(flags)));

addRunFlags(program.command("mcp"))
  .description("Serve a module's exported functions, stubs and tools over MCP.")
  .argument("<file>", "The module, as a TypeScript source file.", existingFile)
  .option(...PROJECT_FLAG)
  .option("--http <port>", "Serve over HTTP on 127.0.0.1, in place of standard input and output.", portNumber)
  .action(exitWith(async (file, flags) => (await import("./mcp.js")).mcp(file, flags)));

addEvalCommands(program);
addLearnCommand(program);

addRunFlags(program.command("run"))
  .description("Call a stub on each row of a file, or each document in a folder, and write a table.")
  .argument("<stub>", "The stub's name.")
  .argument("<input>", "A .csv or .jsonl file whose columns are the parameters, or a folder of text and PDF files.")
  .requiredOption("--out <file>", "The .csv or .jsonl file to write. Its journal is <file>.journal.")
  .option(...PROJECT_FLAG, ".")
  .option("--model <name>", "The model, as provider:name.")
  .option("--concurrency <count>", "The most rows at once. (default: 4)", wholeNumber)
  .option("--per-minute <count>", "The most requests in a minute.", wholeNumber)
  .option("--context-key <text>", "Stands in the journal for a context that is not plain JSON.")
  .option("--dry-run", "Check the input and count the calls, but make none.")
  .action(exitWith(async (name, input, flags) => (await import("./run.js")).run(name, input, flags)));

program
  .command("lsp")
  .description("Serve an editor, beside TypeScript's own server.")
  .option("--stdio", "Use standard input and output, as it does by default.")
  // Clients add this by themselves. The protocol's library reads it, and exits when that process does.
  .addOption(new Option("--clientProcessId <id>").hideHelp())
  .action(async () => void (await import("../hosts/editor/server/index.js")).serve(process.stdin, process.stdout));

// Commander gives a flag the next word, whatever it is, so `--out --json` would write to a folder named "--json".
for (const command of program.commands)
  for (const option of command.options)
    command.on(`option:${option.name()}`, (value) => {
      if (value === "" || /^-\D/.test(value ?? "")) throw new UsageError(`option '${option.flags}' argument missing`);
    });

const args = process.argv.slice(2);
program.parseAsync(args.length > 0 ? args : ["help"], { from: "user" }).catch((error) => {
  // Commander has printed its own error, or the help.
  const isPrinted = error instanceof CommanderError;
  if (!isPrinted) console.error(error instanceof UsageError ? `declaim: ${error.message}` : error);
  process.exitCode = isPrinted && error.exitCode === 0 ? 0 : 2;
});
