import { render } from "preact";
import type { PageData } from "../protocol.js";
import { App } from "./app.js";

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "{}");
render(<App shared={data.catalog} />, document.getElementById("app") as HTMLElement);
