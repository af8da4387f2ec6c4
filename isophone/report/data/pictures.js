// Hovering and highlighting. The figures are finished SVG, and this only draws marks over them.

const REACH = 5; // how near the pointer must come to a mark, in the figure's points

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
  // `page` has `tipOf(mark)`, `onClick(mark, event)`, `nameOf(key)` and `distance(a, b)`.
  constructor(frame, { marks, choice, svg }, page) {
    if (svg) frame.innerHTML = svg;
    const all = marks.map(([kind, keys, tip, ...xy]) => ({ kind, keys, tip, xy }));
    Object.assign(this, { frame, choice, page });
    this.marks = all.filter(({ kind }) => kind !== "grid");
    this.grid = all.find(({ kind }) => kind === "grid");
    const viewBox = frame.querySelector("svg").getAttribute("viewBox");
    this.overlay = frame.appendChild(svgElement("svg", { class: "overlay", viewBox }));
    this.selected = this.overlay.appendChild(svgElement("g", { class: "selected" }));
    this.hovered = this.overlay.appendChild(svgElement("g", {}));
    frame.addEventListener("pointermove", (event) => this.hover(this.markAt(event), event));
    frame.addEventListener("pointerleave", () => this.hover(null));
    frame.addEventListener("click", (event) => page.onClick(this.markAt(event), event));
  }

  markAt(event) {
    const pointer = new DOMPoint(event.clientX, event.clientY);
    const { x, y } = pointer.matrixTransform(this.overlay.getScreenCTM().inverse());
    let [nearest, least] = [null, REACH];
    for (const mark of this.marks) {
      const gap = gapTo(mark, x, y);
      if (gap < least) [nearest, least] = [mark, gap];
    }
    return this.cellAt(x, y) ?? nearest;
  }

  cellAt(x, y) {
    if (!this.grid) return null;
    const { keys, xy: [left, top, right] } = this.grid;
    const [row, column] = [y - top, x - left].map((offset) => Math.floor((offset * keys.length) / (right - left)));
    if (!(row in keys && column in keys) || row === column) return null;
    return { kind: "area", keys: [keys[row], keys[column]], tip: "", xy: this.cells(row, column, 1, 1) };
  }

  cells(row, column, rows, columns) {
    const { keys, xy: [left, top, right] } = this.grid;
    const pitch = (right - left) / keys.length;
    return [left + column * pitch, top + row * pitch, left + (column + columns) * pitch, top + (row + rows) * pitch];
  }

  hover(mark, event) {
    this.hovered.replaceChildren(...(mark ? [shapeOf(mark)] : []));
    this.frame.style.cursor = mark?.keys.length ? "pointer" : "";
    showTip(mark && this.page.tipOf(mark), event);
  }

  highlight(keys) {
    const own = this.marks.filter((mark) => mark.kind !== "area" && keys.some((key) => mark.keys.includes(key)));
    // Of a chosen pair's points among all the pairs, only its own is of interest.
    const shown = own.filter((mark) => mark.kind !== "dot" || keys.length < 2 || mark.keys.every((key) => keys.includes(key)));
    const frames = keys.flatMap((key) => this.framesOf(key));
    this.selected.replaceChildren(...[...shown, ...frames].map(shapeOf), ...keys.flatMap((key) => this.nameTag(key, own)));
    if (this.choice?.keys.includes(keys[0])) this.colourFrom(keys[0]);
  }

  framesOf(key) {
    const [place, size] = [this.grid?.keys.indexOf(key) ?? -1, this.grid?.keys.length];
    const boxes = place < 0 ? [] : [this.cells(place, 0, 1, size), this.cells(0, place, size, 1)];
    return boxes.map((xy) => ({ kind: "frame", xy }));
  }

  // A figure that has no room to name them all still names the chosen one.
  nameTag(key, marks) {
    const alone = marks.filter((mark) => mark.keys.length === 1 && mark.keys[0] === key && mark.kind !== "line");
    if (alone.length !== 1 || alone[0].kind !== "dot") return [];
    const [x, y] = alone[0].xy;
    const isRight = x > this.overlay.viewBox.baseVal.width / 2;
    const tag = svgElement("text", { x: x + (isRight ? -8 : 8), y: y + 3, "text-anchor": isRight ? "end" : "start" });
    return [Object.assign(tag, { textContent: this.page.nameOf(key) })];
  }

  colourFrom(origin) {
    const { keys, colours, farthest } = this.choice;
    keys.forEach((key, number) => {
      const shade = Math.round(((this.page.distance(origin, key) ?? 0) / farthest) * (colours.length - 1));
      this.frame.querySelector(`[data-area="${number}"] path`).style.fill = colours[shade];
    });
    this.frame.querySelector('[data-area="title"] text').textContent = `From ${this.page.nameOf(origin)}`;
  }
}
