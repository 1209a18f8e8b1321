// The form's controls. They keep no state: each draws a `Shown`, and gives `set` what its edit makes of it.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { toBase64 } from "../../../src/entries/internal-browser.js";
import type { FormField, FormType } from "../form-types.js";
import { TextFromFile } from "./documents.js";
import { type Entered, listOf, objectOf } from "./entered.js";
import { dataOf, readFile, readText, textOf } from "./leaves.js";
import { isTag, pathTo, type Shown, type ShownPart, type Viewer } from "./shown.js";

interface Props {
  viewer: Viewer;
  shown: Shown;
  id: string;
  /** Such as `order.items[0]`. It names the control for a screen reader. */
  path: string;
  set(next: Entered): void;
}

type ControlProps<Kind> = Props & {
  type: FormType & { kind: Kind };
  /** For the element that takes the value. */
  attributes: { id: string; "aria-label": string; "aria-invalid": boolean };
};

const CONTROLS = { text: TextBox, choice: Choice, file: FilePicker, list: Items, object: Fields, union: Members };

export function Field(props: Props): JSX.Element {
  const { type, entered, expected, isMisfit } = props.shown;
  const set = ({ value, notes }: Entered): void => {
    const labels = [...new Set([...(notes?.labels ?? []), type.label])];
    props.set({ value, notes: { others: entered.notes?.others, ...notes, labels } });
  };
  const attributes = { id: props.id, "aria-label": props.path, "aria-invalid": expected !== undefined };
  const showsAnything = type.kind === "text" || (type.kind === "choice" && type.options.length > 0);
  const Control = (isMisfit && !showsAnything ? Misfit : CONTROLS[type.kind]) as typeof Misfit;
  return (
    <div>
      <Control {...props} type={type} attributes={attributes} set={set} />
      {expected && <p class="problem text">Expected {expected}.</p>}
    </div>
  );
}

/** A value that its type has no control for. */
function Misfit({ viewer, shown, type, attributes, path, set }: ControlProps<string>): JSX.Element {
  return (
    <div class="item">
      <textarea {...attributes} class="mono" rows={1} readOnly value={textOf("json", shown.value)} />
      {type.kind !== "choice" && <Small label={`Clear ${path}`} text="Clear" onClick={() => set(viewer.blank(type))} />}
    </div>
  );
}

function TextBox({ type: { syntax }, shown, attributes, set }: ControlProps<"text">): JSX.Element {
  const enter = (text: string): void => {
    const { value } = readText(syntax, text);
    set({ value, notes: text === textOf(syntax, value) ? {} : { text } });
  };
  return (
    <textarea
      {...attributes}
      class={syntax === "string" ? undefined : "mono"}
      rows={1}
      spellcheck={syntax === "string"}
      value={shown.text}
      onInput={(event) => enter(event.currentTarget.value)}
    />
  );
}

function Choice({ type, shown: { value, isMisfit }, attributes, set }: ControlProps<"choice">): JSX.Element {
  const options = isMisfit ? [...type.options, { value, meaning: undefined }] : type.options;
  // Without quotes, "1" and 1 would look the same.
  const isPlain = options.every(({ value }) => typeof value === "string" && value.trim() !== "");
  const labels = options.map(({ value, meaning }) =>
    isPlain ? String(value) : [JSON.stringify(value), typeof value === "number" && meaning].filter(Boolean).join(": "),
  );
  const current = options.findIndex((option) => option.value === value);
  return select(attributes, labels, current, (at) => set({ value: options[at]?.value }));
}

function select(attributes: object, labels: string[], current: number, pick: (at: number) => void): JSX.Element {
  return (
    <select {...attributes} value={current} onChange={(event) => pick(event.currentTarget.selectedIndex)}>
      {labels.map((label, at) => (
        <option key={at} value={at}>
          {label}
        </option>
      ))}
    </select>
  );
}

function FilePicker({ type: { isAttachment }, shown, attributes, set }: ControlProps<"file">): JSX.Element {
  // Other fields may be edited while a file is read.
  const latest = useRef(set);
  latest.current = set;
  const read = async (input: HTMLInputElement): Promise<void> => {
    const file = input.files?.[0];
    if (!file) return;
    const data = toBase64(new Uint8Array(await file.arrayBuffer()));
    if (input.files?.[0] !== file || !input.isConnected) return;
    // So that the same file can be picked again.
    input.value = "";
    latest.current({ value: readFile(data, isAttachment).value, notes: { file: file.name } });
  };
  const accept = isAttachment ? "image/png,image/jpeg,image/gif,image/webp,application/pdf" : undefined;
  const data = dataOf(shown.value);
  return (
    <div class="row">
      <label class="picker">
        <input {...attributes} type="file" accept={accept} onChange={(event) => read(event.currentTarget)} />
        Pick a file…
      </label>
      {data !== undefined && (
        <span class="text">
          {shown.entered.notes?.file ?? "A file"} <span class="muted">{Math.ceil((data.length * 0.75) / 1024)} KB</span>
        </span>
      )}
    </div>
  );
}

function Members({ viewer, type, shown, id, path, attributes, set }: ControlProps<"union">): JSX.Element {
  const members = type.members.map((member) => viewer.typeAt(member));
  const member = shown.member as Shown;
  const pick = (at: number): void => {
    const wanted = members[at] as FormType;
    const { value, notes: { others = [], ...notes } = {} } = shown.entered;
    const left = { value, notes: { ...notes, labels: [...(notes.labels ?? []), member.type.label] } };
    const all = value === undefined ? others : [left, ...others];
    const back = all.find((other) => {
      const { type, isMisfit } = viewer.memberFor(members, other);
      return type === wanted && (!isMisfit || other.notes?.labels?.includes(type.label));
    });
    const next = back ?? viewer.blank(wanted);
    set({ value: next.value, notes: { ...next.notes, others: all.filter((other) => other !== back) } });
  };
  const labels = members.map(({ label }) => label);
  return (
    <div class="variants">
      {select({ ...attributes, "aria-label": `Kind of ${path}` }, labels, members.indexOf(member.type), pick)}
      {needsControl(member) && <Field viewer={viewer} shown={member} id={`${id}-as`} path={path} set={set} />}
    </div>
  );
}

function needsControl({ type, isMisfit }: Shown): boolean {
  return isMisfit === true || !isTag(type);
}

function Items({ viewer, type, shown, id, path, set }: ControlProps<"list">): JSX.Element {
  const parts = (shown.parts ?? []).map((part) => part.shown as Shown);
  const items = parts.map(({ entered, value }) => (entered.value === undefined ? { value } : entered));
  const end = items.length - type.last.length;
  // Removing an item must not move another to a place of a different type.
  const canRemove = (at: number): boolean =>
    end > type.required && at < end && (at >= type.items.length || at === end - 1);
  const add = (): void =>
    set(listOf(items.toSpliced(end, 0, viewer.blank(viewer.itemType(type, end, items.length + 1)))));
  const rowOf = (part: Shown, at: number): JSX.Element => {
    const [place, change] = [`${path}[${at}]`, (...next: Entered[]) => set(listOf(items.toSpliced(at, 1, ...next)))];
    return (
      <div key={at} class="item">
        <Field viewer={viewer} shown={part} id={`${id}-${at}`} path={place} set={change} />
        {canRemove(at) && <Small label={`Remove ${place}`} text="×" onClick={() => change()} />}
      </div>
    );
  };
  return (
    <div class="fields nested">
      {parts.map(rowOf)}
      {(type.rest !== undefined || end < type.items.length) && (
        <Small id={id} label={`Add to ${path}`} text="+ Add" onClick={add} />
      )}
    </div>
  );
}

function Fields({ viewer, type, shown, id, path, set }: ControlProps<"object">): JSX.Element {
  // Untouched fields stay out of the value, so they follow their types. A tag says which member this is, so it goes in.
  const parts = (shown.parts ?? []).map((part) =>
    part.shown && isTag(part.shown.type) ? { ...part, entered: { value: part.shown.value } } : part,
  );
  const isHeld = ({ entered }: ShownPart): boolean => entered.value !== undefined;
  // A key may pass through a field's name as it is typed. If the type takes no other keys, it moves to that field.
  const isTaken = (text: string): boolean =>
    parts.some((one) => one.key === text && (type.rest !== undefined || isHeld(one)));
  const keyFor = (text: string, otherwise: string): string => (isTaken(text) ? otherwise : text);
  const add = (): void => {
    const entered = viewer.blank(viewer.typeAt(type.rest));
    set(objectOf([...parts, { key: keyFor("", crypto.randomUUID()), keyText: "", entered }]));
  };
  const rowOf = (part: ShownPart, at: number): JSX.Element => {
    const change = (next: Partial<ShownPart>): void => set(objectOf(parts.with(at, { ...part, ...next })));
    const place = pathTo(path, shown, part.keyText);
    const inner = { viewer, id: `${id}-${at}`, path: place, set: (entered: Entered) => change({ entered }) };
    if (part.field) return <Property key={part.key} {...inner} part={part} />;
    const row = at - type.fields.length + 1;
    return (
      <div key={row} class="item">
        <input
          class="mono key"
          aria-label={`Key ${row} of ${path || "the arguments"}`}
          placeholder="key"
          value={part.keyText}
          onInput={({ currentTarget: { value } }) => change({ key: keyFor(value, part.key), keyText: value })}
        />
        <Field {...inner} shown={part.shown as Shown} />
        <Small label={`Remove ${place}`} text="×" onClick={() => set(objectOf(parts.toSpliced(at, 1)))} />
      </div>
    );
  };
  return (
    <div class="fields nested">
      {parts.map(rowOf)}
      {type.rest !== undefined && <Small id={id} label={`Add to ${path}`} text="+ Add" onClick={add} />}
    </div>
  );
}

function Property({ part, ...props }: Omit<Props, "shown"> & { part: ShownPart }): JSX.Element {
  const { viewer, id, path, set } = props;
  const { shown, entered, field } = part as ShownPart & { field: FormField };
  const type = viewer.typeAt(field.type);
  const toggle = (): void =>
    set(shown ? { notes: { unticked: entered } } : (entered.notes?.unticked ?? viewer.blank(type)));
  // A list of choices speaks for itself, and a tag needs no control.
  const tag = type.kind === "choice" && isTag(type) ? [JSON.stringify(type.options[0]?.value)] : [];
  const about = type.kind === "choice" ? tag : [type.label, ...(type.hints ?? [])];
  const isTextArgument = path === field.key && type.kind === "text" && type.syntax === "string";
  return (
    <div class="field">
      <div class="row">
        {field.isOptional && (
          <input
            type="checkbox"
            aria-label={`Give ${path}`}
            id={shown ? undefined : id}
            checked={!!shown}
            onChange={toggle}
          />
        )}
        <label for={id}>{field.key}</label>
        <code class="type">{about.join(", ")}</code>
        <span class="muted">{field.description ?? type.description}</span>
      </div>
      {shown && needsControl(shown) && <Field {...props} shown={shown} />}
      {isTextArgument && <TextFromFile path={path} onText={(value) => set({ value })} />}
    </div>
  );
}

function Small({ label, text, ...props }: { id?: string; label: string; text: string; onClick(): void }): JSX.Element {
  return (
    <button type="button" class="small" aria-label={label} {...props}>
      {text}
    </button>
  );
}
