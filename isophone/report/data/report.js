// Choosing one language or two. The choice and the section are kept in the address.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const languages = new Map([...data.placed, ...data.languages].map((language) => [language.key, language]));
const nameOf = (key) => languages.get(key)?.name ?? key;
const inputs = [byId("language"), byId("other")];
let pairs; // once they are unpacked
let pictures = [];

const fixed = (value) => value.toFixed(2).replace("-", "−");
const rounded = (value) => (value >= 100 ? Math.round(value).toLocaleString("en") : fixed(value));
const interval = (pair) => (pair.low === null ? "" : `${fixed(pair.low)}–${fixed(pair.high)}`);
const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const chosen = () => [state().a, state().b].filter((key) => languages.has(key));

function rankingOf(key) {
  const pairOf = (row) => ({ distance: row.distance, low: row.distance_low, high: row.distance_high, fid: row.fid });
  return languages.get(key)?.ranking?.map((row) => [row.neighbor, pairOf(row)]) ?? pairs.nearest(key);
}

function pairOf(a, b) {
  const [set, other] = languages.get(b)?.ranking ? [b, a] : [a, b];
  if (!languages.get(set)?.ranking) return pairs.speech(a, b);
  return languages.get(set).sets[other] ?? new Map(rankingOf(set)).get(other);
}

function tipOf({ keys, tip, kind }) {
  // A branch or split that happens to have two languages describes itself.
  const pair = keys.length === 2 && !(kind === "line" && tip) && pairOf(...keys);
  if (!pair) return tip || keys.map(nameOf).join(" and ");
  return [
    keys.map(nameOf).join(" and "),
    pair.distance !== null && `speech distance ${fixed(pair.distance)}`,
    pair.low !== null && `90% interval ${interval(pair)}`,
    pair.km != null && `${Math.round(pair.km).toLocaleString("en")} km`,
    pair.ldnd != null && `lexical distance ${fixed(pair.ldnd)}`,
  ].filter(Boolean).join("\n");
}

function addRow(table, [first, ...others]) {
  const row = table.tBodies[0].insertRow();
  row.insertCell().append(first);
  for (const text of others) Object.assign(row.insertCell(), { className: "number", textContent: text });
  return row;
}

function showNeighbors(key) {
  const nearest = rankingOf(key);
  const isRaw = nearest.some(([, pair]) => pair.distance === null);
  byId("ranking").hidden = !nearest.length;
  byId("measure").textContent = isRaw ? "Raw cosine" : "Distance";
  byId("ranking").querySelector("code").textContent = `${languages.get(key).sql ?? filledSql(data.sql.nearest, key)};`;
  byId("neighbors").tBodies[0].replaceChildren();
  for (const [other, pair] of nearest) {
    const button = Object.assign(document.createElement("button"), { textContent: nameOf(other) });
    button.addEventListener("click", () => go({ b: other }));
    addRow(byId("neighbors"), [button, isRaw ? pair.rawCosine?.toFixed(3) : fixed(pair.distance), interval(pair) || "unknown"]);
  }
}

function filledSql(template, a, b) {
  return template.replace(/'\0([ab])'/g, (_, side) => `'${{ a, b }[side].replaceAll("'", "''")}'`);
}

function showPair(a, b) {
  const [set, other] = languages.get(b).ranking && !languages.get(a).ranking ? [languages.get(b), a] : [languages.get(a), b];
  const [pair, table] = [pairOf(a, b), byId("measures")];
  table.tBodies[0].replaceChildren();
  byId("pair").querySelector("h3").textContent = `${nameOf(a)} and ${nameOf(b)}`;
  byId("no-pair").hidden = Boolean(pair);
  byId("pair-found").hidden = !pair;
  if (!pair) return;
  const speech = {
    "Speech distance": pair.distance != null && fixed(pair.distance),
    "90% interval": interval(pair),
    "Predicted by geography and vocabulary": pair.predicted != null && fixed(pair.predicted),
    "Residual, as distance less prediction": pair.predicted != null && fixed(pair.distance - pair.predicted),
    "Raw cosine": pair.rawCosine?.toFixed(3),
    FID: pair.fid != null && rounded(pair.fid),
  };
  for (const row of Object.entries(speech)) if (row[1]) addRow(table, row);
  const explained = set.ranking ? set.explanations.filter((row) => row.language_b === other) : pairs.explained(a, b);
  for (const row of explained) addMeasure(table, row);
  const otherSet = languages.get(other).language;
  const queries = !set.ranking ? [data.sql.pair, data.sql.explained] : [otherSet ? set.setSql : set.pairSql];
  const sides = set.ranking ? [set.language, otherSet ?? other] : [a, b];
  byId("pair").querySelector("code").textContent = queries.map((query) => `${filledSql(query, ...sides)};`).join("\n\n");
}

function addMeasure(table, { measure, distance, reading, percentile, n_compared: count, shared }) {
  const title = pairs.titles[measure] ?? data.titles[measure] ?? measure;
  const value = measure === "geographic_km" ? `${Math.round(distance).toLocaleString("en")} km` : rounded(distance);
  const row = addRow(table, [title[0].toUpperCase() + title.slice(1), value]);
  const share = Math.min(Math.round(100 * Math.max(percentile, 1 - percentile)), 99);
  const notes = [
    reading?.startsWith("unusually") && `${reading}, more so than ${share}% of pairs`,
    shared && `both have ${shared}`,
    count && `${count} compared`,
  ];
  row.dataset.measure = measure;
  row.dataset.reading = reading ?? "";
  row.cells[0].append(Object.assign(document.createElement("small"), { textContent: notes.filter(Boolean).join("; ") }));
}

function showChoice() {
  const keys = chosen();
  inputs.forEach((input, side) => (input.value = side in keys ? nameOf(keys[side]) : ""));
  byId("chosen").hidden = !keys.length;
  byId("pair").hidden = keys.length < 2;
  byId("to-choice").textContent = keys.map(nameOf).join(" and ") || "Search";
  for (const picture of pictures) picture.highlight(keys);
  for (const [row, own] of rows) row.classList.toggle("selected", keys.some((key) => own.includes(key)));
  if (!keys.length) return;
  byId("about").textContent = languages.get(keys[0]).about;
  showNeighbors(keys[0]);
  if (keys.length > 1) showPair(...keys);
}

let shownSection;
function showSection() {
  const { section } = state();
  const target = section !== shownSection && byId(section ?? "");
  shownSection = section;
  byId("contents").value = section ?? "";
  if (!target) return;
  for (let part = target; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  target.scrollIntoView();
}

function show() {
  showChoice();
  showSection();
}

function go(changes) {
  const entries = Object.entries({ ...state(), ...changes }).filter(([, value]) => value);
  const hash = `#${new URLSearchParams(entries)}`;
  if (hash !== (location.hash || "#")) history.pushState(null, "", hash);
  show();
}

function goTo(section) {
  shownSection = undefined;
  go({ section });
}

// A click chooses a pair whole. One language becomes the first, or with Shift the second.
function chooseAmong(keys, event) {
  const [a, b, more] = keys.filter((key) => languages.has(key));
  if (!a || more) return;
  go(b ? { a, b } : event.shiftKey && chosen().length && a !== chosen()[0] ? { b: a } : { a, b: "" });
}

function folded(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/[\s_-]+/g, " ").trim();
}

// A name or any code, or the one name that holds what was typed.
function keyFor(typed) {
  const [text, all] = [folded(typed), [...languages.values()]];
  const exact =
    all.find(({ name }) => name === typed) ??
    all.find(({ key, name }) => [key, name].map(folded).includes(text)) ??
    all.find(({ labels }) => labels?.map(folded).includes(text));
  const partial = all.filter(({ name }) => folded(name).includes(text));
  return (exact ?? (partial.length === 1 ? partial[0] : undefined))?.key;
}

// By Dice's coefficient of their pairs of letters.
function nearestName(typed) {
  const pairsOf = (text) => [...` ${folded(text)}`].map((_, n, letters) => letters[n] + (letters[n + 1] ?? " "));
  const own = pairsOf(typed);
  const likeness = (pairs) => own.filter((pair) => pairs.includes(pair)).length / (own.length + pairs.length);
  const names = [...languages.values()].map(({ name }) => name);
  return names.reduce((best, name) => (likeness(pairsOf(name)) > likeness(pairsOf(best)) ? name : best));
}

function search(side) {
  const input = inputs[side];
  const keys = [...chosen()];
  keys[side] = input.value.trim() ? keyFor(input.value) : "";
  input.setCustomValidity(keys[side] === undefined ? `Choose a name from the list. The nearest is ${nearestName(input.value)}.` : "");
  if (!input.reportValidity()) return;
  const [a = "", b = ""] = new Set(keys.filter(Boolean));
  go({ a, b });
}

function useTool({ dataset }, view) {
  if (dataset.zoom) zoom(view, Number(dataset.zoom));
  if (dataset.image) savePicture(view, dataset.image);
  if (dataset.rows) saveRows(dataset.rows, data.rows[dataset.rows], pairs);
}

const rows = [...document.querySelectorAll("tr[data-languages]")].map((row) => [row, JSON.parse(row.dataset.languages)]);

async function start() {
  pairs = await Pairs.unpack(data.pairs);
  Object.assign(data, await unpackedJson(data.bulk));
  const page = {
    tipOf,
    nameOf,
    distance: (a, b) => pairOf(a, b)?.distance,
    onClick: (mark, event) => mark && chooseAmong(mark.keys, event),
  };
  const frames = [...document.querySelectorAll(".picture")];
  pictures = frames.map((frame) => new Picture(frame, data.pictures[frame.dataset.picture], page));
  const names = [...languages.values()].map(({ name }) => name).sort((a, b) => a.localeCompare(b));
  byId("names").append(...names.map((name) => new Option(name)));
  inputs.forEach((input, side) => input.addEventListener("change", () => search(side)));
  for (const [row, keys] of rows) row.addEventListener("click", (event) => chooseAmong(keys, event));
  for (const button of document.querySelectorAll(".tools button")) {
    button.addEventListener("click", () => useTool(button, button.closest(".view")));
  }
  for (const link of document.querySelectorAll("a[data-section]")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      goTo(link.dataset.section);
    });
  }
  for (const summary of document.querySelectorAll("main details[id] > summary")) {
    summary.addEventListener("click", () => {
      if (!summary.parentElement.open) go({ section: (shownSection = summary.parentElement.id) });
    });
  }
  byId("contents").addEventListener("change", (event) => goTo(event.target.value));
  byId("to-choice").addEventListener("click", () => byId("choosing").scrollIntoView());
  addEventListener("popstate", show);
  addEventListener("keydown", (event) => event.key === "Escape" && go({ a: "", b: "" }));
  addEventListener("scroll", () => showTip(null));
  // A printed copy is the whole report.
  addEventListener("beforeprint", () => {
    const closed = [...document.querySelectorAll("main details:not(.sql, [open])")];
    for (const part of closed) part.open = true;
    addEventListener("afterprint", () => closed.forEach((part) => (part.open = false)), { once: true });
  });
  show();
  document.body.dataset.ready = true;
}

start();
