// Finds the built example a model, and runs it.
import { DeclaimError, setDefaults } from "declaim";
import { local } from "declaim/local";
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
    console.log(`Model: ${downloaded.repository}, in this process\n`);
    setDefaults({ model: local(downloaded.path) });
  } else {
    console.log(`No model could be downloaded, so none will run. A recorded reply of ${replay.name} stands in.`);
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
