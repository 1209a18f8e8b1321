import { describe, expect, test } from "vitest";
import { evals, testing } from "../evals/support.js";
import { declaim, load } from "../support/compile.js";
import { CITIES, confidence, range, STUBS, sentence, TOPICS, topicCases } from "./fixture.js";

const stubs = await load(STUBS);
const { learn } = evals;
const { learned, cascade } = confidence;
const { configure, ParseError, SetupError } = declaim;

const trained = async (stub, cases) => learned(stub, (await learn(stub, cases)).learned);
const at = (text, words, from = 0) => {
  const start = text.indexOf(words, from);
  return { text: words, start, end: start + words.length };
};

describe("each kind of result", () => {
  const others = (topic) => TOPICS.filter((one) => one !== topic).sort();
  test.each([
    ["topic", (topic) => topic],
    ["numbered", (topic) => TOPICS.indexOf(topic)],
    ["isTea", (topic) => topic === "tea"],
    ["maybe", (topic) => (topic === "rain" ? null : topic)],
    ["orUndefined", (topic) => (topic === "rain" ? undefined : topic)],
    ["topics", (topic) => (topic === "rain" ? [] : others(topic))],
    ["topicSet", (topic) => new Set(others(topic))],
    ["levels", (topic) => ({ tea: [1, 2, 10], bus: [2], rain: [] })[topic]],
  ])("%s", async (name, answer) => {
    const small = await trained(stubs[name], topicCases(40, answer));
    for (const { args, expected } of topicCases(46, answer).slice(40))
      expect((await small(...args)).value).toEqual(expected);
  });

  const going = (index) => range(index % 3, (more) => CITIES[(index + more) % 7]);
  const text = (index) => [sentence(index), ...going(index)].join(" to ");
  test.each([
    ["cityOrNull", (index) => going(index)[0] ?? null, (index) => index % 3 < 2],
    ["city", (index) => going(index)[0], (index) => index % 3 === 1],
    ["place", (index) => at(text(index), going(index)[0]), (index) => index % 3 === 1],
    ["cities", going, () => true],
    ["citySet", (index) => new Set(going(index)), () => true],
    ["places", (index) => going(index).map((city) => at(text(index), city)), () => true],
  ])("%s", async (name, answer, isUsed) => {
    const cases = range(100, Number)
      .filter(isUsed)
      .map((index) => ({ args: [text(index)], expected: answer(index) }));
    const small = await trained(stubs[name], cases.slice(4));
    for (const { args, expected } of cases.slice(0, 4)) expect((await small(...args)).value).toEqual(expected);
  });

  const trips = range(90, (index) => {
    const [to, also, stay] = [index % 2 ? CITIES[index % 7] : null, CITIES[(index + 1) % 7], CITIES[(index + 2) % 7]];
    const expected = { topic: TOPICS[index % 3], to, stay: null };
    let words = sentence(index) + (to ? ` to ${to}` : "");
    if (index % 5 < 2) [words, expected.also] = [`${words} via ${also}`, [also]];
    if (index % 4 < 2) {
      expected.stay = { in: stay, nights: index % 4 ? 2 : 1 };
      words += `, staying in ${stay} for ${index % 4 ? "two nights" : "one night"}`;
    }
    return { args: [words], expected };
  });

  test("a nested object, whose empty fields are written as the cases write them, in any declared order", async () => {
    const { learned: file } = await learn(stubs.trip, trips.slice(6));
    for (const { args, expected } of trips.slice(0, 6)) {
      const answer = await learned(stubs.trip, file)(...args);
      expect(answer.value).toStrictEqual(expected);
      expect(await learned(stubs.tripReordered, file)(...args)).toEqual(answer);
    }
    const { confidence: whole, fields } = await learned(stubs.trip, file)(...trips[1].args);
    expect(Object.keys(fields).sort().join(" ")).toBe("$ $.also $.also[0] $.stay $.stay.in $.stay.nights $.to $.topic");
    expect(whole).toBeLessThanOrEqual(Math.min(fields["$.topic"], fields["$.stay.nights"]));
  });

  test("fields that overlap, and an optional object that is there if its quote is", async () => {
    const cases = range(50, (index) => {
      const [city, hasCity] = [CITIES[index % 7], index % 4 > 0];
      const phrase = hasCity ? `trains to ${city}` : "trains home";
      const words = `${sentence(index)} and ${phrase} please`;
      return { args: [words], expected: { phrase, ...(hasCity && { where: { "the city": at(words, city) } }) } };
    });
    const small = await trained(stubs.overlapping, cases.slice(2));
    for (const { args, expected } of cases.slice(0, 2)) expect((await small(...args)).value).toStrictEqual(expected);
    expect((await small(...cases[1].args)).fields).toHaveProperty(['$.where["the city"]']);
  });

  test("a script with no spaces", async () => {
    const [cities, days] = [
      ["東京", "大阪", "京都", "札幌", "名古屋"],
      ["明日", "今夜", "来週", "週末", "今日", "朝", "昼"],
    ];
    const cases = range(35, (index) => ({
      args: [`${days[index % 7]}は${cities[index % 5]}へ行きたい`],
      expected: cities[index % 5],
    }));
    const small = await trained(stubs.city, cases.slice(1));
    expect((await small(...cases[0].args)).value).toBe("東京");
  });
});

describe("a quote that occurs twice", () => {
  test("means the place that is like those of the other cases", async () => {
    // The first place is the wrong one in most cases.
    const cases = range(60, (index) => {
      const city = CITIES[index % 7];
      const club = index % 6 === 0 ? CITIES[(index + 1) % 7] : city;
      return { args: [`the ${club} club says ${sentence(index)} near ${city} now`], expected: city };
    });
    const small = await trained(stubs.city, cases);
    expect((await small("the Lima club says where is the kettle near Oslo now")).value).toBe("Oslo");
  });

  test("gives each of two fields its own place", async () => {
    const cases = range(40, (index) => {
      const [from, to] = [CITIES[index % 7], CITIES[(index + Number(index % 8 === 0)) % 7]];
      return { args: [`${sentence(index)} to ${to} from ${from}`], expected: { from, to } };
    });
    const small = await trained(stubs.route, cases);
    expect((await small("I lost my ticket to Bern from Oslo")).value).toEqual({ from: "Oslo", to: "Bern" });
  });

  test.each([
    [["Bern"], (city) => [city]],
    [["Bern", "Bern"], (city) => [city, city]],
  ])("is listed as the cases list it: %j", async (wanted, listed) => {
    const say = (index, city) => `${sentence(index)} to ${city} and back to ${city}`;
    const cases = range(30, (index) => ({
      args: [say(index, CITIES[index % 7])],
      expected: listed(CITIES[index % 7]),
    }));
    expect((await (await trained(stubs.cities, cases))(say(31, "Bern"))).value).toEqual(wanted);
  });
});

describe("arguments", () => {
  test("each has features of its own, and may be an object, a boolean or a number", async () => {
    const cases = range(200, (index) => {
      const [other, to, isPaid, isLarge] = [Math.floor(index / 3), CITIES[index % 7], index % 11 < 5, index % 13 < 6];
      return {
        args: [
          sentence(index),
          { second: `${sentence(other)} to ${to}` },
          { isPaid, total: (isLarge ? 5000 : 300) + index },
        ],
        expected: { first: TOPICS[index % 3], second: TOPICS[other % 3], isPaid, isLarge, to },
      };
    });
    const small = await trained(stubs.several, cases.slice(8));
    for (const { args, expected } of cases.slice(0, 8)) expect((await small(...args)).value).toEqual(expected);
  });

  test("a rest parameter takes all of them, and any other ignores what a list's map adds", async () => {
    const cases = topicCases(40).map(({ args, expected }) => ({ args: ["hello", ...args], expected }));
    const small = await trained(stubs.last, cases);
    for (const { args, expected } of cases.slice(0, 3)) expect((await small(...args)).value).toBe(expected);
    const [topic, texts] = [await trained(stubs.topic, topicCases(40)), range(3, sentence)];
    expect(await Promise.all(texts.map(topic))).toEqual(await Promise.all(texts.map((text) => topic(text))));
  });
});

describe("what cannot be learned is refused before any call", () => {
  const refused = async (name, cases, message) => {
    const model = testing.scripted();
    const unlabelled = range(5, (index) => ({ args: [sentence(index), ...(cases[0]?.args.slice(1) ?? [])] }));
    const error = await learn(configure(stubs[name], { model }), [...cases, ...unlabelled]).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(SetupError);
    expect(error.message).toMatch(message);
    expect(model.requests).toEqual([]);
  };

  test.each([
    ["free", /free cannot be learned: \$\.inner\.note is any string\. .*union of literals.*Quote/],
    ["count", "$ is any number"],
    ["rows", "$.rows is a list of other values"],
    ["pair", "$ is a tuple"],
    ["keyed", "$.byName is an object with free keys"],
    ["either", "$ is a union"],
    ["mixed", "$.value is a union"],
    ["chain", "$.next is recursive"],
    ["pick", "$ is a OneOf"],
    ["say", "does not return a promise"],
    ["judged", "its @check is a stub"],
  ])("the type of %s", (name, message) => refused(name, [], message));

  test.each([
    ["city", { args: ["to Oslo"], expected: "Bern" }, /^Case 1 does not fit city.*a passage copied exactly/s],
    ["place", { args: ["to Oslo"], expected: { text: "Oslo", start: 0, end: 4 } }, /^Case 1 .*"Oslo" at 0 to 4/s],
    ["topic", { args: ["x"], expected: "snow", source: "a.csv:7" }, /^a\.csv:7 does not fit topic.*snow/s],
    ["seen", { args: ["x", "https://example.com/a.png"] }, "only text can be learned"],
  ])("a case of %s", (name, one, message) => refused(name, [one], message));
});

test.each([
  ["topics", []],
  ["anyNumber", { topics: [] }],
  ["maybe", null],
])("%s is not learned from answers that are all empty", async (name, empty) => {
  await expect(
    learn(
      stubs[name],
      topicCases(9, () => empty),
    ),
  ).rejects.toThrow("has an empty answer");
});

describe("a changed type", async () => {
  const { learned: file } = await learn(stubs.topic, topicCases(210), { maxError: 0.1 });

  test("gives the same answers if only its order has changed", async () => {
    const answer = await learned(stubs.reordered, file)(sentence(1));
    expect(answer).toEqual(await learned(stubs.topic, file)(sentence(1)));
    expect(answer).toMatchObject({ value: "bus", isSure: true });
  });

  test("must be learned again if it has a new label, even in a cascade", async () => {
    const model = testing.scripted("snow");
    const call = cascade(learned(stubs.wider, file), configure(stubs.wider, { model }))(sentence(1));
    await expect(call).rejects.toThrow('wider does not fit its learned file: now $ may be "snow". Learn it again.');
    await expect(call).rejects.toBeInstanceOf(SetupError);
  });

  test("must be learned again if an enum's members have other numbers", async () => {
    const levels = topicCases(30, (topic) => TOPICS.indexOf(topic));
    const { learned: numbers } = await learn(stubs.numbered, levels);
    expect((await learned(stubs.numberedAgain, numbers)(sentence(2))).value).toBe(2);
    await expect(learned(stubs.renumbered, numbers)(sentence(2))).rejects.toThrow("now $ may be 0: High");
  });

  test("an answer that fails a check or a constraint is no answer, and a cascade goes on", async () => {
    const small = learned(stubs.dry, file);
    expect((await small(sentence(1))).value).toBe("bus");
    await expect(small(sentence(2))).rejects.toBeInstanceOf(ParseError);
    const both = cascade(small, configure(stubs.dry, { model: testing.scripted("tea") }));
    expect(await declaim.run(both, sentence(2))).toMatchObject({ value: "tea", answeredBy: 1 });

    const lists = topicCases(30, (topic) => ({ topics: topic === "rain" ? [] : [topic] }));
    const listed = learned(stubs.atLeastOne, (await learn(stubs.anyNumber, lists)).learned);
    await expect(listed(sentence(2))).rejects.toThrow(/found no valid answer:\n- \$\.topics: expected .*1/);
    const city = await trained(
      stubs.city,
      range(9, (index) => ({ args: [`${index} to Oslo`], expected: "Oslo" })),
    );
    await expect(city("")).rejects.toBeInstanceOf(ParseError);
  });
});

test("a label that no case has is named, and never given", async () => {
  const { learned: file, summary } = await learn(stubs.wider, topicCases(30));
  expect(summary).toContain('No training case has these, so it never gives them: "snow" at $.');
  expect((await learned(stubs.wider, file)("snow")).value).not.toBe("snow");
});
