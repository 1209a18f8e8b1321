// The form's controls with no browser: its components keep no state, so they can simply be called.
import { vi } from "vitest";
import { Field } from "../../transformer/studio/page/fields.js";

vi.mock("preact/hooks", () => ({ useRef: (current) => ({ current }) }));

export interface Control {
  tag: string;
  label: string;
  /** The text in a box, the selected option, or the name and size of a file. */
  shows?: string;
  /** The index of the selected option. */
  choice?: number;
  /** Does what a user would: types `text`, picks an option, picks a file that holds `text`, or clicks. */
  use(text: string, choice: number): unknown;
}

/** Each with the path of the component that drew it. */
function* elements(node, path?: string) {
  if (Array.isArray(node)) for (const child of node) yield* elements(child, path);
  else if (typeof node?.type === "function") yield* elements(node.type(node.props), node.props.path);
  else if (node?.type) yield { ...node, path };
}

const childrenOf = (node) => [...elements(node.props.children)];
const textOf = (node): string =>
  [node.props.children]
    .flat(3)
    .map((child) => (child?.props ? textOf(child) : child === false ? "" : (child ?? "")))
    .join("");

export function controlsOf(root): Control[] {
  const controls: Control[] = [];
  const visit = (node, parents): void => {
    const { type: tag, props, path } = node;
    const label = props["aria-label"];
    const children = childrenOf(node);
    if (tag === "select") {
      const use = (_, choice) => props.onChange({ currentTarget: { selectedIndex: choice % children.length } });
      controls.push({ tag, label, shows: textOf(children[props.value]), choice: props.value, use });
    } else if (props.type === "file") {
      const use = (text) =>
        props.onChange({ currentTarget: { isConnected: true, files: [new File([text], "picked.txt")] } });
      controls.push({ tag: "file", label, shows: textOf(parents.at(-2)), use });
    } else if (props.readOnly) {
      controls.push({ tag, label, shows: props.value, use() {} });
    } else if (props.onInput) {
      controls.push({ tag, label, shows: props.value, use: (value) => props.onInput({ currentTarget: { value } }) });
    } else if (label) {
      controls.push({ tag, label, use: props.onClick ?? props.onChange });
    } else if (props.class === "field") {
      const row = childrenOf(children[0]);
      const type = textOf(row.find((one) => one.type === "code"));
      const isLeftOut = row.some((one) => one.props.checked === false);
      // A field with no control has only one value, which stands beside its name.
      if (children.length === 1 && !isLeftOut) controls.push({ tag: "tag", label: path, shows: type, use() {} });
    }
    for (const child of children) visit(child, [...parents, node]);
  };
  visit(Field(root), []);
  return controls;
}
