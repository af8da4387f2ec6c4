// Drawing the figures with Vega, and taking them away as images or rows.

const PNG_SCALE = 300 / 72;
const MOST_PIXELS = 16e6; // in a canvas, on a phone
const STRIP = 150; // in points: on paper, a tall figure may break about this often

const byId = (id) => document.getElementById(id);
const made = (tag, properties) => Object.assign(document.createElement(tag), properties);
const pause = () => new Promise((resolve) => setTimeout(resolve));
let data; // once it is unpacked

async function embedded(frame, spec, renderer = "svg") {
  const rows = ({ name }) => data.datasets[name] && { values: data.datasets[name].map((row) => ({ ...row })) };
  const whole = { ...spec, data: spec.data.map((one) => ({ ...one, ...rows(one) })) };
  const options = { mode: "vega", renderer, actions: false, tooltip: false, hover: false, defaultStyle: false };
  return (await vegaEmbed(frame, whole, options)).view;
}

// Hovering over a mark describes it, and a click chooses its languages.
function listen(view) {
  view.addEventListener("pointermove", (event, item) => showTip(tipOf(keysAt(event, item), item?.datum), event));
  view.addEventListener("pointerout", () => showTip());
  let pressed; // a drag of the map ends in a click too
  view.addEventListener("pointerdown", (event) => (pressed = event));
  view.addEventListener("click", (event, item) => {
    if (Math.hypot(event.x - pressed.x, event.y - pressed.y) < 5) chooseAmong(keysAt(event, item), event);
  });
}

function keysAt(event, item) {
  const { grid, language, language_a: a, language_b: b } = item?.datum ?? {};
  if (!grid) return a ? [a, b] : language ? [language] : [];
  const { x, y, width } = event.target.getBoundingClientRect();
  const keys = [event.clientY - y, event.clientX - x].map((offset) => grid[Math.floor((offset * grid.length) / width)]);
  return [...new Set(keys)];
}

function showTip(text, event) {
  const tip = Object.assign(byId("tip"), { hidden: !text, textContent: text });
  if (!text) return;
  const place = (at, size, room) => `${at + size + 20 > room ? at - size - 12 : at + 14}px`;
  tip.style.left = tip.style.top = 0; // so that its old place does not squeeze it
  const { offsetWidth, offsetHeight } = tip;
  tip.style.left = place(event.clientX, offsetWidth, innerWidth);
  tip.style.top = place(event.clientY, offsetHeight, innerHeight);
}

class Figure {
  constructor(frame) {
    this.frame = frame;
    this.box = frame.closest(".view");
    this.specs = data.figures[this.box.id];
  }

  get layout() {
    return this.box.matches(".enlarged") ? "full" : innerWidth < 600 ? "phone" : "page";
  }

  get isStale() {
    return this.drawn !== this.layout || (this.frame.checkVisibility() && this.keys !== `${chosen()}`);
  }

  async refresh() {
    if (this.drawn !== this.layout) {
      this.view?.finalize();
      this.drawn = this.layout;
      listen((this.view = await embedded(this.frame, this.specs[this.drawn])));
      this.frame.style.setProperty("--points", this.frame.querySelector("svg").viewBox.baseVal.width);
    }
    this.keys = `${chosen()}`;
    await this.view.signal("chosen", chosen()).runAsync();
  }

  async save(format) {
    const view = await embedded(made("div"), this.specs.full);
    const [, width, height] = (await view.toSVG()).match(/width="([\d.]+)" height="([\d.]+)"/);
    const scale = Math.min(PNG_SCALE, Math.sqrt(MOST_PIXELS / (width * height)));
    made("a", { href: await view.toImageURL(format, format === "png" ? scale : 1), download: `${this.box.id}.${format}` }).click();
    view.finalize();
  }

  // A browser would shrink a tall picture or cut through its type, so it is printed in strips.
  splitForPaper() {
    const svg = this.frame.querySelector("svg");
    const { width, height } = svg?.viewBox.baseVal ?? {};
    if (!(height > 1.25 * width)) return;
    const { top, height: pixels } = svg.getBoundingClientRect();
    const at = (y) => ((y - top) * height) / pixels;
    const spans = (selector) => [...svg.querySelectorAll(selector)].map((one) => one.getBoundingClientRect()).map((box) => [at(box.top), at(box.bottom)]);
    const [texts, whole] = [spans("text"), spans("text, .role-axis, .role-legend")];
    const isFree = (y) => whole.every(([above, below]) => y <= above + 1 || y >= below - 1 || below - above > 3 * STRIP);
    const strips = made("div");
    for (let from = 0, to; from < height; from = to) {
      for (to = Math.min(from + STRIP, height); to < Math.min(from + 4 * STRIP, height) && !isFree(to); ) to += 0.5;
      const strip = strips.appendChild(svg.cloneNode(true));
      strip.querySelectorAll("text").forEach((text, n) => (texts[n][1] <= from + 1 || texts[n][0] >= to - 1) && text.remove());
      strip.setAttribute("viewBox", `0 ${from} ${width} ${to - from}`);
      strip.setAttribute("height", to - from);
    }
    svg.replaceWith(strips);
    addEventListener("afterprint", () => strips.replaceWith(svg), { once: true });
  }
}

// One at a time and the visible ones first, so that the page answers in between.
let figures = [];
let isRefreshing = false;
async function refreshFigures() {
  if (isRefreshing) return;
  isRefreshing = true;
  delete document.body.dataset.drawn;
  for (let stale; await pause(), (stale = figures.filter((one) => one.isStale)).length; ) {
    await (stale.find(({ frame }) => frame.checkVisibility()) ?? stale[0]).refresh();
  }
  isRefreshing = false;
  document.body.dataset.drawn = true;
}

// Text is quoted, and gets an apostrophe where a spreadsheet would run it, as in every export.
function csvLine(cells) {
  const quoted = (text) => `"${text.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
  return `${cells.map((cell) => (typeof cell === "string" ? quoted(cell) : cell)).join(",")}\n`;
}

function saveRows(name) {
  const lines = data.rows[name] === null ? Array.from(pairs.table(), csvLine) : [data.rows[name]];
  // Excel takes a file for UTF-8 only if it starts with this mark.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  made("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function useTool(button) {
  const figure = figures.find(({ box }) => box.contains(button));
  if (button.dataset.rows) saveRows(button.dataset.rows);
  if (button.dataset.image) figure.save(button.dataset.image);
  if ("enlarge" in button.dataset) button.ariaPressed = figure.box.classList.toggle("enlarged");
  refreshFigures();
}

// A printed copy is the whole report.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("main details:not(.sql, [open])")];
  for (const part of closed) part.open = true;
  for (const figure of figures) figure.splitForPaper();
  addEventListener("afterprint", () => closed.forEach((part) => (part.open = false)), { once: true });
});
