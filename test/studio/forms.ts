import { openProject } from "../../dist/transformer/project/open-project.js";
import { formsOf } from "../../dist/transformer/studio/form.js";
import { editorOf } from "../../transformer/studio/page/editor.js";
import { project } from "../support/compile.js";
import { type Control, controlsOf } from "./screen.js";

export const stub = (name: string, parameters: string, result = "Promise<string>") =>
  `/** @prompt Go. */\nexport declare function ${name}(${parameters}): ${result};`;

/** The forms of each stub by its name, as the page gets them. */
export function formsIn(source: string) {
  const opened = openProject(project(source));
  const stubs = opened.reader.allPlans().flatMap((plan) => plan.stubs);
  const forms = JSON.stringify(Object.fromEntries(stubs.map((one) => [one.name, formsOf(one)])));
  opened.close();
  return JSON.parse(forms);
}

/** A form on the page, with what its user can do. */
export class Session {
  constructor(
    public form,
    public entered = {},
  ) {}

  get editor() {
    return editorOf(this.form, this.entered, "$");
  }

  get controls(): Control[] {
    const set = (next) => {
      this.entered = next;
    };
    return controlsOf({ ...this.editor, id: "id", path: "$", set });
  }

  /** Goes from the form to JSON, or back. */
  switchTab() {
    this.entered = this.editor.switched() ?? this.entered;
  }

  shows(label: string) {
    return this.controls.findLast((control) => control.label === label)?.shows;
  }

  use(label: string, text = "", choice = 0) {
    return this.controls.findLast((control) => control.label === label).use(text, choice);
  }
}
