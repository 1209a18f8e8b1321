import type { JSX } from "preact";
import { useStored } from "./stored.js";
import { Code, Tabs } from "./widgets.js";

/** The functions of each part, by how the emitters name them. */
const PARTS = { Parse: /^function \$(parse|new)/, Serialize: /^function \$serialize/, All: /^/ };

type Part = keyof typeof PARTS;

export function GeneratedCode({ code }: { code: string }): JSX.Element {
  const [part, setPart] = useStored<Part>("code", "Parse");
  const functions = code.split(/\n(?=function )/).filter((one) => PARTS[part].test(one));
  return (
    <div class="stack">
      <div class="row">
        <Tabs label="Part" names={Object.keys(PARTS) as Part[]} current={part} onPick={setPart} />
      </div>
      <Code text={functions.join("\n\n")} />
    </div>
  );
}
