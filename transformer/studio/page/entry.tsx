import type { JSX } from "preact";
import type { Catalog, Entry, Problem, StubDetails, StubEntry, TypeEntry } from "../protocol.js";
import { DecodeView } from "./decode.js";
import { EvalView } from "./eval.js";
import { GeneratedCode } from "./generated-code.js";
import { Templates } from "./messages.js";
import { ReviewView } from "./review.js";
import { Schemas } from "./schemas.js";
import { useStored } from "./stored.js";
import { TryView } from "./try.js";
import { linkTo, Tabs } from "./widgets.js";

const READ_ONLY = ["Prompt", "Schema", "Code"] as const;
const ALL = ["Try", "Eval", "Review", ...READ_ONLY, "Paste a reply"] as const;
const BROKEN = <p class="muted">This stub has no schema or code until its errors are fixed.</p>;

export function StubView(props: { stub: StubEntry; catalog: Catalog; isLive: boolean }): JSX.Element {
  const { stub, catalog, isLive } = props;
  const details = stub.details ?? stub.lastDetails;
  const names = isLive ? ALL : READ_ONLY;
  const [tab, setTab] = useStored<(typeof ALL)[number]>("tab", names[0]);
  const views = (details: StubDetails): Record<typeof tab, JSX.Element> => ({
    Try: <TryView stub={stub} details={details} catalog={catalog} />,
    Eval: <EvalView stub={stub} details={details} catalog={catalog} />,
    Review: <ReviewView stub={stub} details={details} catalog={catalog} />,
    Prompt: <Templates templates={details.templates} />,
    Schema: <Schemas dialects={details.dialects} answer={details.answer} />,
    Code: <GeneratedCode code={details.code} />,
    "Paste a reply": <DecodeView stub={stub} details={details} catalog={catalog} />,
  });
  return (
    <>
      <Heading entry={stub} links={catalog.types.filter(({ id }) => details?.types.includes(id))} linksAre="uses">
        {Object.entries(details?.settings ?? {}).map(([tag, value]) => (
          <span key={tag} class="badge">
            @{tag} {value}
          </span>
        ))}
      </Heading>
      {details ? (
        <>
          <Tabs label="Views" names={names} current={tab} onPick={setTab} isMain />
          <div role="tabpanel" aria-label={tab}>
            {stub.details || !READ_ONLY.some((name) => name === tab) ? views(details)[tab] : BROKEN}
          </div>
        </>
      ) : (
        BROKEN
      )}
    </>
  );
}

export function TypeView({ type, catalog }: { type: TypeEntry; catalog: Catalog }): JSX.Element {
  const users = catalog.stubs.filter(({ details }) => details?.types.includes(type.id));
  return (
    <>
      <Heading entry={type} links={users} linksAre="used by" />
      {type.dialects.length > 0 && <Schemas dialects={type.dialects} answer="value" />}
      {type.dialects.length === 0 && type.problems.length === 0 && (
        <p class="muted">Its schema depends on its type arguments: see a stub that uses it.</p>
      )}
    </>
  );
}

function Heading(props: { entry: Entry; links: Entry[]; linksAre: string; children?: JSX.Element[] }): JSX.Element {
  const { name, file, line, signature, description, problems } = props.entry;
  return (
    <header class="heading">
      <div class="row">
        <h1>{name}</h1>
        <span class="muted">
          {file}:{line}
        </span>
        {props.children}
        {props.links.length > 0 && <span class="muted">{props.linksAre}</span>}
        {props.links.map(({ id, name }) => (
          <a key={id} href={linkTo(id)}>
            {name}
          </a>
        ))}
      </div>
      <pre class="signature">{signature}</pre>
      {description && <p class="text">{description}</p>}
      <Problems problems={problems} />
    </header>
  );
}

export function Problems({ problems }: { problems: Problem[] }): JSX.Element {
  return (
    <>
      {problems.map(({ file, line, severity, name, message }) => (
        <p key={file + line + message} class={`box text ${severity}`}>
          <strong>
            {severity} {name}
          </strong>{" "}
          <span class="muted">
            {file}:{line}
          </span>
          {`\n${message}`}
        </p>
      ))}
    </>
  );
}
