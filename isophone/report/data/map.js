// The explorer's map. Vega pans and zooms it, and places its labels.

const LINES = 5;
const MANY = 250;
const FEW = 30; // so few places are all kept in view
const STEPS = {
  in: [0, 0, 0.5], out: [0, 0, 2], "+": [0, 0, 0.5], "=": [0, 0, 0.5], "-": [0, 0, 2],
  ArrowLeft: [-0.2, 0, 1], ArrowRight: [0.2, 0, 1], ArrowUp: [0, 0.2, 1], ArrowDown: [0, -0.2, 1],
};
let map; // its Vega view

const hasPlace = (language) => language?.x !== undefined;
const colourOf = (distance) => data.colours[Math.round(Math.min(distance, 1) * (data.colours.length - 1))];

// The study or, for a placed set, whatever it was compared with.
function placesFor(key) {
  const { set, isReference } = languages.get(key) ?? {};
  const isShown = (one) => (set ? one.set || pairOf(key, one.key) : isReference || !one.isReference);
  return data.languages.filter((one) => hasPlace(one) && isShown(one));
}

function nearestPlaces(keys) {
  const near = keys.length === 1 ? nearestTo(keys[0]).slice(0, LINES).map(([key]) => key) : [];
  return [...keys, ...near].map((key) => languages.get(key)).filter(hasPlace);
}

function showMap(keys, shouldFit) {
  const [origin, near] = [languages.get(keys[0]), nearestPlaces(keys)];
  const rows = [...new Set([...placesFor(keys[0]), ...near])].map((one) => {
    const distance = one === origin ? 0 : origin && pairOf(origin.key, one.key)?.distance;
    const isChosen = keys.includes(one.key);
    return {
      ...{ language: one.key, text: one.name, x: one.x, y: one.y, isNear: near.includes(one), distance: distance ?? 9 },
      fill: !origin ? one.fill : distance == null ? "transparent" : colourOf(distance),
      shape: origin && !one.set ? "circle" : one.shape,
      size: (isChosen ? 170 : near.includes(one) ? 110 : 64) * (one.set ? 1.5 : 1),
      ...(isChosen ? { stroke: "#0060ff", strokeWidth: 2.5 } : { stroke: "#59636e", strokeWidth: 0.6 }),
    };
  });
  const link = (to, rank) => ({ x: origin.x, y: origin.y, x2: to.x, y2: to.y, strokeWidth: 3 - rank / 2 });
  // The nearest come first, and so keep their names where there is little room.
  map.data("places", rows.sort((a, b) => a.distance - b.distance));
  map.data("links", hasPlace(origin) ? near.slice(1).map(link) : []);
  if (shouldFit) fit(placesFor(keys[0]), near);
  [byId("hint").hidden, byId("key").hidden, byId("clear").hidden] = [origin, !origin, !origin];
  return map.runAsync();
}

function extentOf(places) {
  const sides = ["x", "y"].map((way) => places.map((one) => one[way]));
  return places.length ? sides.map((all) => [Math.min(...all), Math.max(...all)]) : [[-180, 180], [-60, 80]];
}

// True to scale at its middle latitude, and with some of the whole around the places.
function fit(whole, some = []) {
  const places = some.length && whole.length > FEW ? some : whole;
  const [[west, east], [south, north]] = extentOf(places);
  const { clientWidth: width, clientHeight: height } = byId("map");
  const squeeze = Math.max(Math.cos(((south + north) * Math.PI) / 360), 0.3);
  const degrees = ([[x0, x1], [y0, y1]]) => Math.max(((x1 - x0) * squeeze) / width, (y1 - y0) / height);
  const perPixel = Math.max((places === whole ? 1.15 : 1.4) * degrees(extentOf(places)), degrees(extentOf(whole)) / 5) || 0.05;
  const around = (middle, length) => [middle - length / 2, middle + length / 2];
  map.width(width).height(height);
  map.signal("zoom_x", around((west + east) / 2, (perPixel * width) / squeeze));
  map.signal("zoom_y", around((south + north) / 2, perPixel * height));
}

function step(name) {
  if (name === "whole") fit(placesFor(chosen()[0]));
  ["zoom_x", "zoom_y"].forEach((signal, way) => {
    const [low, high] = map.signal(signal);
    const { [way]: shift, 2: factor } = STEPS[name] ?? [0, 0, 1];
    map.signal(signal, [-1, 1].map((side) => (low + high) / 2 + (high - low) * (shift + (side * factor) / 2)));
  });
  map.runAsync();
}

async function startMap() {
  // SVG has text that a browser can find and read aloud, but is too slow for very many places.
  listen((map = await embedded(byId("map"), data.map, data.languages.length > MANY ? "canvas" : "svg")));
  byId("key").firstElementChild.style.background = `linear-gradient(to right, ${data.colours})`;
  for (const button of document.querySelectorAll("[data-step]")) button.onclick = () => step(button.dataset.step);
  byId("map").addEventListener("keydown", (event) => {
    if (!(event.key in STEPS) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    step(event.key);
  });
}
