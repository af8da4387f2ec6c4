// Selection and hovering. The figures are finished SVG; this only draws marks over them.
"use strict";

const NEIGHBORS = 10;
const REACH = 5; // how near the pointer must come to a mark, in the figure's points
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const languages = new Map([...data.placed, ...data.languages].map((language) => [language.key, language]));
const nameOf = (key) => languages.get(key)?.name ?? key;

// For each language, its pairs by the other's key, nearest first.
const pairs = new Map();
for (const [a, b, distance, low, high, rawCosine, km, ldnd] of data.pairs) {
  for (const [one, other] of [[a, b], [b, a]]) {
    if (!pairs.has(one)) pairs.set(one, new Map());
    pairs.get(one).set(other, { distance, low, high, rawCosine, km, ldnd });
  }
}

for (const { key, ranking } of data.placed) {
  const pairOf = (row) => ({ distance: row.distance, low: row.distance_low, high: row.distance_high });
  pairs.set(key, new Map(ranking.map((row) => [row.neighbor, pairOf(row)])));
}

const interval = (pair) => (pair.low === null ? "" : `${pair.low.toFixed(2)}–${pair.high.toFixed(2)}`);

function svgElement(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function shapeOf({ kind, keys, xy }) {
  const [x0, y0, x1, y1] = xy;
  if (kind === "dot") {
    return svgElement("circle", { class: kind, cx: x0, cy: y0, r: keys.length > 1 ? 3 : 5.5 });
  }
  const isBox = kind === "area" || kind === "frame";
  const points = isBox ? [x0, y0, x1, y0, x1, y1, x0, y1, x0, y0] : xy;
  return svgElement("polyline", { class: kind, points: points.join(" ") });
}

function gapToSegment(x, y, x0, y0, x1, y1) {
  const [dx, dy] = [x1 - x0, y1 - y0];
  const along = Math.min(Math.max(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1), 0), 1);
  return Math.hypot(x - x0 - along * dx, y - y0 - along * dy);
}

function gapTo({ kind, xy }, x, y) {
  if (kind === "frame") return Infinity;
  if (kind === "area") {
    return (x - xy[0]) * (x - xy[2]) <= 0 && (y - xy[1]) * (y - xy[3]) <= 0 ? 0 : Infinity;
  }
  // A dot wins over the lines that end at it.
  if (kind === "dot") return Math.hypot(x - xy[0], y - xy[1]) - 3;
  let gap = Infinity;
  for (let i = 0; i + 3 < xy.length; i += 2) {
    gap = Math.min(gap, gapToSegment(x, y, ...xy.slice(i, i + 4)));
  }
  return gap;
}

function tipOf({ keys, tip, kind }) {
  // A branch or split that happens to have two languages describes itself.
  const pair = keys.length === 2 && !(kind === "line" && tip) && pairs.get(keys[0])?.get(keys[1]);
  if (!pair) return tip || keys.map(nameOf).join(" and ");
  return [
    keys.map(nameOf).join(" and "),
    pair.distance !== null && `speech distance ${pair.distance.toFixed(2)}`,
    pair.low !== null && `90% interval ${interval(pair)}`,
    tip,
    pair.km !== null && `${Math.round(pair.km).toLocaleString("en")} km`,
    pair.ldnd !== null && `lexical distance ${pair.ldnd.toFixed(2)}`,
  ].filter(Boolean).join("\n");
}

function showTip(text, event) {
  const tip = byId("tip");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  const place = (at, size, room) => `${at + size + 20 > room ? at - size - 12 : at + 14}px`;
  tip.style.left = tip.style.top = 0; // so that its old place does not squeeze it
  const { offsetWidth, offsetHeight } = tip;
  tip.style.left = place(event.clientX, offsetWidth, innerWidth);
  tip.style.top = place(event.clientY, offsetHeight, innerHeight);
}

class Picture {
  constructor(name, marks) {
    this.marks = marks.map(([kind, keys, tip, ...xy]) => ({ kind, keys, tip, xy }));
    this.choice = data.choices[name];
    this.frame = byId(name).querySelector(".picture");
    const viewBox = this.frame.querySelector("svg").getAttribute("viewBox");
    this.overlay = this.frame.appendChild(svgElement("svg", { class: "overlay", viewBox }));
    this.selected = this.overlay.appendChild(svgElement("g", { class: "selected" }));
    this.hovered = this.overlay.appendChild(svgElement("g", {}));
    this.frame.addEventListener("pointermove", (event) => this.hover(this.markAt(event), event));
    this.frame.addEventListener("pointerleave", () => this.hover(null));
    this.frame.addEventListener("click", (event) => this.click(this.markAt(event)));
  }

  markAt(event) {
    const pointer = new DOMPoint(event.clientX, event.clientY);
    const { x, y } = pointer.matrixTransform(this.overlay.getScreenCTM().inverse());
    let [nearest, least] = [null, REACH];
    for (const mark of this.marks) {
      const gap = gapTo(mark, x, y);
      if (gap < least) [nearest, least] = [mark, gap];
    }
    return nearest;
  }

  hover(mark, event) {
    this.hovered.replaceChildren(...(mark ? [shapeOf(mark)] : []));
    this.frame.style.cursor = mark?.keys.length ? "pointer" : "";
    showTip(mark && tipOf(mark), event);
  }

  click(mark) {
    if (mark) chooseAmong(mark.keys);
  }

  highlight(key) {
    const own = this.marks.filter((mark) => mark.kind !== "area" && mark.keys.includes(key));
    this.selected.replaceChildren(...own.map(shapeOf));
    if (this.choice?.keys.includes(key)) this.colourFrom(key);
  }

  colourFrom(origin) {
    const { keys, colours, farthest } = this.choice;
    keys.forEach((key, number) => {
      const share = (pairs.get(origin).get(key)?.distance ?? 0) / farthest;
      this.frame.querySelector(`#area-${number} path`).style.fill = colours[Math.round(share * (colours.length - 1))];
    });
    this.frame.querySelector("#area-title text").textContent = `From ${nameOf(origin)}`;
  }
}

function listNeighbors(key) {
  const nearest = [...(pairs.get(key) ?? [])].slice(0, NEIGHBORS);
  const isRaw = nearest.some(([, pair]) => pair.distance === null);
  const body = byId("neighbors").tBodies[0];
  byId("ranking").hidden = !nearest.length;
  byId("measure").textContent = isRaw ? "Raw cosine" : "Distance";
  body.replaceChildren();
  for (const [other, pair] of nearest) {
    const row = body.insertRow();
    const button = row.insertCell().appendChild(document.createElement("button"));
    button.textContent = nameOf(other);
    button.addEventListener("click", () => choose(other));
    const distance = isRaw ? pair.rawCosine?.toFixed(3) : pair.distance.toFixed(2);
    for (const text of [distance, interval(pair) || "unknown"]) {
      Object.assign(row.insertCell(), { className: "number", textContent: text });
    }
  }
}

function choose(key) {
  const language = languages.get(key);
  picker.value = language ? key : "";
  byId("chosen").hidden = !language;
  for (const picture of pictures) picture.highlight(key);
  for (const [row, keys] of rows) row.classList.toggle("selected", keys.includes(key));
  if (language) {
    byId("about").textContent = language.about;
    byId("ranking").querySelector("code").textContent = `${language.sql ?? data.pairsSql};`;
    listNeighbors(key);
  }
}

// Repeated clicks go through a mark's languages, and then clear the choice.
function chooseAmong(keys) {
  const known = keys.filter((key) => languages.has(key));
  if (known.length) choose(known[known.indexOf(picker.value) + 1]);
}

const picker = byId("language");
const pictures = Object.entries(data.marks).map(([name, marks]) => new Picture(name, marks));
const rows = [...document.querySelectorAll("tr[data-languages]")].map((row) => [
  row,
  JSON.parse(row.dataset.languages),
]);

// The colours also cover far-off references of a placed set, which no view shows.
const shown = new Set([
  ...rows.flatMap(([, keys]) => keys),
  ...pictures.flatMap(({ marks }) => marks.flatMap(({ keys }) => keys)),
]);
const references = data.languages.filter(({ key }) => shown.has(key));
references.sort((a, b) => a.name.localeCompare(b.name));
for (const { key, name } of [...data.placed, ...references]) picker.add(new Option(name, key));
for (const [row, keys] of rows) row.addEventListener("click", () => chooseAmong(keys));
for (const link of document.querySelectorAll('nav a[href^="#set-"]')) {
  link.addEventListener("click", () => (byId(link.hash.slice(1)).open = true));
}
const overflow = new ResizeObserver((entries) => {
  for (const { target } of entries) target.classList.toggle("wide", target.scrollWidth > target.clientWidth);
});
for (const frame of document.querySelectorAll(".scroll")) overflow.observe(frame);
picker.addEventListener("change", () => choose(picker.value));
addEventListener("keydown", (event) => event.key === "Escape" && choose());
addEventListener("scroll", () => showTip(null));
