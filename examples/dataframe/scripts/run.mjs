// Finds the built example a model, and runs it.
import { DeclaimError, setDefaults } from "declaim";
import { downloadModel } from "./download.mjs";
import { installLlamaCpp } from "./prepare.mjs";
import { replay } from "./replay.mjs";

async function chooseModel() {
  const named = process.env.DECLAIM_MODEL?.trim();
  if (named) {
    if (named.startsWith("local:")) installLlamaCpp();
    console.log(`Model: ${named}\n`);
    return;
  }
  const downloaded = await downloadModel();
  if (downloaded) {
    console.log(`Model: ${downloaded.name}, in this process\n`);
    setDefaults({ model: downloaded });
  } else {
    console.log(`No model could be had, so none will run. A recorded reply of ${replay.name} stands in.`);
    console.log("To run a model, set DECLAIM_MODEL, for example to local:path/to/model.gguf or ollama:llama3.2.\n");
    setDefaults({ model: replay });
  }
}

try {
  await chooseModel();
  await import("../dist/main.js");
} catch (error) {
  if (!(error instanceof DeclaimError)) throw error;
  console.error(`${error.name}: ${error.message}`);
  process.exitCode = 1;
}
// node-llama-cpp goes on retrying a download that was given up, which would keep the process alive.
process.exit();
