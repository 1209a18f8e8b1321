// The form sends what it shows.
import { afterAll, expect, test } from "vitest";
import { variablesFor } from "../studio/fixture.js";
import { chatServer } from "../support/chat-server.js";
import { openStudio, userOf } from "./support/studio.js";

const INVOICE = `/** @prompt Total {text}. */
  export declare function invoiceTotal(text: string): Promise<string>;
  /** @prompt Read {text}. */
  export declare function invoice(text: string): Promise<string>;`;
const ORDER = `interface Address { city: string }
  /** @prompt Ship {order}. */
  export declare function ship(order: { to: Address[] }): Promise<string>;`;
const FORMS = `import type { Attachment, FunctionSchema, Quote } from "declaim";
  /** @prompt {question} {photo} */
  export declare function look(question: string, photo: Attachment): Promise<string>;
  /** @prompt Compare {photos} */
  export declare function compare(photos: Uint8Array[]): Promise<string>;
  /** @prompt Describe {photo:image} */
  export declare function describe(photo: string | Uint8Array): Promise<string>;
  /** @prompt Greet {who}. */
  export declare function greet(who: { name: string } | { name: string; email: string }): Promise<string>;
  /** @prompt Book {guests} for {day}. */
  export declare function book(guests: number, day: Date | string): Promise<string>;
  /** @prompt Read {text} */
  export declare function cite(text: string): Promise<{ city: string & Quote<"text"> }>;
  /** @prompt Read {text} */
  export declare function extract<T>(text: string, fields: FunctionSchema<T>): Promise<{ city: string & Quote<"text">; more: T }>;`;

const model = await chatServer();
afterAll(() => model.close());
const files = { "src/invoice.ts": INVOICE, "src/order.ts": ORDER, "src/stubs.ts": FORMS };
const { project, page } = await openStudio(files, variablesFor(model.url));
const { link, tab, panel, field, press, textOf, heading, show } = userOf(page);

const png = (name: string, size: number) => ({
  name,
  mimeType: "image/png",
  buffer: Buffer.concat([Buffer.from("\x89PNG", "latin1"), Buffer.alloc(size, name)]),
});
const urlOf = ({ buffer }) => `data:image/png;base64,${buffer.toString("base64")}`;
const form = () => textOf(panel("Arguments"));

async function pick(label: string, file) {
  await field(label).setInputFiles(file);
  await form().toContain(file.name);
}

/** The user message of a run. */
async function sent(reply = `reply ${model.requests.length}`, result = reply) {
  model.reply(reply);
  await press("Run");
  await textOf(panel("Result")).toMatch(new RegExp(`valid.*${result}`, "s"));
  return model.requests.at(-1).messages.at(-1).content;
}

test("the open stub and its form stay when one is added before it, and when it is renamed", async () => {
  await heading().toBe("invoiceTotal");
  await field("text").fill("two teas");
  project.write({
    "src/invoice.ts": `/** @prompt Go. */\nexport declare function first(): Promise<string>;\n${INVOICE}`,
  });
  await link("first").waitFor();
  await heading().toBe("invoiceTotal");
  project.write({ "src/invoice.ts": INVOICE.replace("invoiceTotal", "invoiceSum") });
  await heading().toBe("invoiceSum");
  await page.reload();
  expect(await field("text").inputValue()).toBe("two teas");
  expect(await sent()).toBe("Total two teas.");
});

test("a run is not old after a visit to another tab", async () => {
  for (const hidden of [true, false]) {
    const followed = hidden || page.waitForResponse(/catalog/);
    await page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
    await followed;
  }
  await field("text").fill("three teas");
  await textOf(panel("What is sent")).toContain("three teas");
  expect(await panel("Result").innerText()).not.toContain("before the last edit");
});

test("Enter opens the stub with the exact name", async () => {
  await field("Find a stub or type").fill("invoice");
  await page.keyboard.press("Enter");
  await heading().toBe("invoice");
  await field("Find a stub or type").fill("");
});

test("fields that a nested type gains are sent", async () => {
  await show("ship");
  await field("Add to order.to").click();
  await field("order.to[0].city").fill("Rome");
  project.write({ "src/order.ts": ORDER.replace("city: string", "city: string; floor: number; lift: boolean") });
  await field("order.to[0].floor").waitFor();
  expect(await sent()).toBe('Ship {"to":[{"city":"Rome","floor":0,"lift":false}]}.');
});

test("the member of a union that was picked stays picked", async () => {
  await show("greet");
  await field("Kind of who").selectOption({ label: "{ name, email }" });
  await field("who.email").fill("a@example.com");
  for (const name of ["Prompt", "Try", "JSON", "Form"]) await tab(name);
  expect(await field("who.email").inputValue()).toBe("a@example.com");
  expect(await sent()).toBe('Greet {"name":"","email":"a@example.com"}.');
  await field("Kind of who").selectOption({ label: "{ name }" });
  expect(await sent()).toBe('Greet {"name":""}.');
});

test("an attachment is an image or a PDF, and a reload never brings back an old one", async () => {
  await show("look");
  await pick("photo", { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("notes") });
  await form().toContain("Expected a PNG, JPEG, GIF or WebP image, or a PDF.");
  await field("question").fill("Old?");
  await pick("photo", png("small.png", 10));
  await page.reload();
  await form().toContain("small.png");
  const large = png("large.png", 5 * 2 ** 20);
  await pick("photo", large);
  await field("question").fill("New?");
  await page.reload();
  await form().toContain("Pick large.png again");
  const before = model.requests.length;
  await field("question").press("Control+Enter");
  await pick("photo", large);
  const [text, image] = await sent();
  expect([text.text.trim(), image.image_url.url === urlOf(large)]).toEqual(["New?", true]);
  expect(model.requests).toHaveLength(before + 1);
});

test("what is typed while a text is read from a file stays", async () => {
  await show("look");
  await field("question").fill("");
  const photo = png("late.png", 10);
  await page.route("**/document", (route) => pick("photo", photo).then(() => route.continue()), { times: 1 });
  await field("Read question from a file").setInputFiles({
    name: "a.txt",
    mimeType: "text/plain",
    buffer: Buffer.from("Why?"),
  });
  await expect.poll(() => field("question").inputValue()).toBe("Why?");
  await form().toContain(photo.name);
});

test("a result comes into sight, however long its steps are", async () => {
  await show("invoice");
  await field("text").fill("Line\n".repeat(40));
  await sent("Long\n".repeat(200), "Long");
  await expect.poll(async () => (await panel("Steps").boundingBox())?.y).toBeGreaterThan(200);
});

test("removing the first of two files leaves the other", async () => {
  await show("compare");
  const photos = [png("one.png", 10), png("two.png", 10)];
  for (const [at, photo] of photos.entries()) {
    await field("Add to photos").click();
    await pick(`photos[${at}]`, photo);
  }
  await field("Remove photos[0]").click();
  await form().toMatch(/^(?!.*one\.png).*two\.png/s);
  expect((await sent()).slice(1)).toMatchObject([{ image_url: { url: urlOf(photos[1]) } }]);
});

test("a file is sent as bytes where a string is allowed too", async () => {
  await show("describe");
  await field("photo").fill("https://images.example/a.png");
  expect((await sent()).at(-1).image_url.url).toBe("https://images.example/a.png");
  await field("Kind of photo").selectOption({ label: "Uint8Array" });
  await pick("photo", png("a.png", 10));
  expect((await sent()).at(-1).image_url.url).toBe(urlOf(png("a.png", 10)));
});

test("members have their source types as labels, and a number is never changed", async () => {
  await show("book");
  expect(await field("Kind of day").locator("option").allInnerTexts()).toEqual(["Date", "string"]);
  await field("guests").fill("abc");
  await form().toContain("Expected a number.");
  await field("guests").fill("12345678901234567890");
  await form().toContain("would be rounded");
  await textOf(panel("What is sent")).toContain("would be rounded");
});

test("JSON with a syntax error is kept until it is mended or discarded", async () => {
  await tab("JSON");
  await field("Arguments as JSON").fill('{"guests": 3, "day": "Monday"');
  await tab("Form");
  await form().toMatch(/Expected JSON: .*The form cannot show this JSON/s);
  await field("Arguments as JSON").fill('{"guests": 3, "day": "Monday"}');
  await tab("Form");
  expect(await sent()).toBe("Book 3 for Monday.");
  await tab("JSON");
  await field("Arguments as JSON").fill("{");
  await tab("Form");
  await press("Discard the edit");
  expect(await field("day").inputValue()).toBe("Monday");
});

test("a generic stub with a quote runs", async () => {
  await show("extract");
  await field("text").fill("Two nights in Rome");
  await field("fields").fill('{ "type": "integer" }');
  await sent('{"city":"Rome","more":2}', "Rome");
  expect(JSON.stringify(model.requests.at(-1))).toContain("integer");
});

test("a pasted reply is checked against the text that it quotes, which is shown", async () => {
  await show("cite", "Paste a reply");
  await field("text").fill("Two nights in Rome");
  await field("A model's reply").fill('{"city":"Paris"}');
  await textOf(panel("Decoded")).toMatch(/\$\.city.*Paris/s);
  await field("text").fill("Two nights in Paris");
  await textOf(panel("Decoded")).toMatch(/^(?!.*\$\.city).*city\s+Paris/s);
  await page.reload();
  await textOf(panel("Decoded")).toMatch(/city\s+Paris/);
});
