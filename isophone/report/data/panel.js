// The panel beside the map: one language's nearest, or two languages compared.

const NEIGHBORS = 8;
const audio = JSON.parse(byId("audio").textContent);
const languages = new Map();
let pairs; // of the study, if the page has one

const nameOf = (key) => languages.get(key)?.name ?? key;
const fixed = (value, digits = 2) => value.toFixed(digits).replace("-", "−");
const rounded = (value) => (value >= 100 ? Math.round(value).toLocaleString("en") : fixed(value));
const interval = ({ low, high }) => (low == null ? "" : `${fixed(low)}–${fixed(high)}`);
const doubtsOf = (...keys) => keys.flatMap((key) => languages.get(key).doubts.map((doubt) => ({ ...doubt, key })));

function pairOf(a, b) {
  return languages.get(a)?.pairs?.get(b) ?? languages.get(b)?.pairs?.get(a) ?? pairs?.speech(a, b);
}

// Among the study's languages or, for a placed set, among its references.
function nearestTo(key) {
  const others = data.languages.filter((one) => !one.set || languages.get(key).isReference);
  const known = others.map((one) => [one.key, pairOf(key, one.key)]).filter(([, pair]) => pair?.distance != null);
  return known.sort(([, a], [, b]) => a.distance - b.distance || a.rawCosine - b.rawCosine).slice(0, NEIGHBORS);
}

function tipOf(keys, datum) {
  const [origin] = chosen();
  const pair = keys.length && pairOf(keys[1] ?? origin, keys[0]);
  const names = keys.map(nameOf).join(" and ");
  if (datum?.tip || pair?.distance == null) return [names, datum?.tip ?? languages.get(keys[0])?.about].filter(Boolean).join("\n");
  return [
    keys.length > 1 ? names : `${names}, from ${nameOf(origin)}`,
    `speech distance ${fixed(pair.distance)}`,
    pair.low != null && `90% interval ${interval(pair)}`,
    pair.km != null && `${Math.round(pair.km).toLocaleString("en")} km`,
  ].filter(Boolean).join("\n");
}

// Each row has a text, a pair, its doubts and perhaps the choice that it leads to.
function showBars(table, rows) {
  table.hidden = !rows.length;
  table.style.setProperty("--far", Math.max(1.2, ...rows.map(({ pair }) => pair.high ?? pair.distance)));
  table.tHead.innerHTML = `<tr><th>Distance</th><th><span class="scale"><span>0\nsame</span><span>1\nno likeness</span></span></th>
    <th></th><th class="number">90% interval</th></tr>`;
  table.tBodies[0].replaceChildren();
  for (const { text, pair, doubts = [], choice } of rows) {
    const [row, bar] = [table.tBodies[0].insertRow(), made("span", { className: "bar" })];
    const name = choice ? made("button", { textContent: text, onclick: () => go(choice) }) : text;
    const findings = [...new Set(doubts.map(({ finding }) => finding))].join(", ");
    row.insertCell().append(name, made("small", { textContent: findings }));
    for (const end of ["distance", "low", "high"]) bar.style.setProperty(`--${end}`, pair[end] ?? pair.distance);
    row.insertCell().append(bar);
    row.append(...[fixed(pair.distance), interval(pair)].map((textContent) => made("td", { className: "number", textContent })));
  }
}

function showPart(part, keys, query, sides) {
  const named = (key, text) => (keys.length > 1 ? `${nameOf(key)}: ${text}` : text);
  part.querySelector("h2").textContent = keys.map(nameOf).join(" and ");
  // A set's caveats are sentences, and stand under its own ranking.
  const doubts = doubtsOf(...keys).filter(({ finding }) => finding || keys.length === 1);
  part.querySelector(".doubts").replaceChildren(...doubts.map(({ key, detail }) => made("li", { textContent: named(key, detail) })));
  const players = keys.flatMap((key) => (audio[key] ?? []).map(({ title, source }) => {
    const label = made("label", { textContent: named(key, title) });
    label.append(made("audio", { controls: true, preload: "none", src: source }));
    return label;
  }));
  part.querySelector(".players").replaceChildren(...players);
  if (!part.querySelector(".sql")) return;
  const quoted = (_, side) => `'${sides[side === "a" ? 0 : 1].replaceAll("'", "''")}'`;
  part.querySelector(".sql").hidden = !query;
  part.querySelector("code").textContent = `${query?.replace(/'\0([ab])'/g, quoted) ?? ""};`;
}

function showRanking(key) {
  const { about, summary = "", sql, isReference } = languages.get(key);
  const rows = nearestTo(key).map(([b, pair]) => ({ text: nameOf(b), pair, doubts: doubtsOf(b), choice: { b } }));
  byId("about").textContent = about;
  const scope = isReference ? "It is a reference, and is compared only with the placed sets." : "";
  byId("summary").textContent = summary || scope || (rows.length ? "" : "It has no distances.");
  showBars(byId("neighbors"), rows);
  showPart(byId("ranking"), [key], rows.length && !isReference ? (sql ?? data.sql).nearest : undefined, [key]);
}

function showPair(keys) {
  // A placed set comes first, since it holds the pair's numbers.
  const [a, b] = keys.map((key) => languages.get(key)).sort((one, other) => !one.set - !other.set);
  const pair = pairOf(a.key, b.key) ?? {};
  byId("no-pair").hidden = pair.distance != null;
  showBars(byId("speech"), pair.distance == null ? [] : [{ text: "These two", pair }]);
  const explained = a.set ? a.explanations.filter((row) => row.language_b === b.key) : (pairs?.explained(a.key, b.key) ?? []);
  const others = {
    "Predicted by geography and vocabulary": pair.predicted != null && fixed(pair.predicted),
    "Residual, as distance less prediction": pair.predicted != null && fixed(pair.distance - pair.predicted),
    "Raw cosine distance": pair.rawCosine != null && fixed(pair.rawCosine, 3),
    "Raw cosine similarity": pair.similarity != null && fixed(pair.similarity, 3),
    FID: pair.fid != null && rounded(pair.fid),
  };
  byId("measures").tBodies[0].replaceChildren();
  for (const row of explained) addMeasure(row);
  for (const [title, value] of Object.entries(others)) if (value) addRow(title, value);
  const query = !pairOf(a.key, b.key) ? undefined : a.set ? a.sql[b.set ? "sets" : "pair"] : data.sql.pair;
  showPart(byId("pair"), keys, query, [a, b].map((one) => one.set ?? one.code));
}

function addRow(title, value, note = "") {
  const row = byId("measures").tBodies[0].insertRow();
  row.insertCell().append(title, made("small", { textContent: note }));
  row.append(made("td", { className: "number", textContent: value }));
  return row;
}

function addMeasure({ measure, distance, reading, percentile, shared }) {
  const title = pairs?.titles[measure] ?? data.titles[measure] ?? measure;
  const value = measure === "geographic_km" ? `${Math.round(distance).toLocaleString("en")} km` : rounded(distance);
  const share = Math.min(Math.round(100 * Math.max(percentile, 1 - percentile)), 99);
  const notes = [reading?.startsWith("unusually") && `${reading}, more so than ${share}% of pairs`, shared && `both have ${shared}`];
  const row = addRow(title[0].toUpperCase() + title.slice(1), value, notes.filter(Boolean).join("; "));
  Object.assign(row.dataset, { measure, reading: reading ?? "" });
}

function showPanel(keys) {
  [byId("start").hidden, byId("ranking").hidden, byId("pair").hidden] = [keys.length > 0, keys.length < 1, keys.length < 2];
  if (keys.length > 0) showRanking(keys[0]);
  if (keys.length > 1) showPair(keys);
}

function showClosest(table) {
  const closest = [...table.tBodies[0].rows].map((row) => JSON.parse(row.dataset.pair));
  showBars(table, closest.map(([a, b]) => ({ text: `${nameOf(a)} – ${nameOf(b)}`, pair: pairOf(a, b), doubts: doubtsOf(a, b), choice: { a, b } })));
}
