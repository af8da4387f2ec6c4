// Choosing one language or two. The choice and the section are kept in the address.

const inputs = [byId("language"), byId("other")];
const tableRows = [...document.querySelectorAll("tr[data-languages]")].map((row) => [row, JSON.parse(row.dataset.languages)]);
const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// A page with no study opens on its first placed set.
function chosen() {
  const first = pairs?.keys.length > 1 ? undefined : data.languages.find(({ set }) => set)?.key;
  return [...new Set([state().a ?? first, state().b])].filter((key) => languages.has(key));
}

let shown = {};
async function show(shouldFit = true) {
  const [keys, { section }] = [chosen(), state()];
  const isNew = `${keys}` !== shown.keys;
  const target = section !== shown.section && byId(section ?? "");
  shown = { keys: `${keys}`, section };
  for (let part = target; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  if (target) target.scrollIntoView(), target.focus({ preventScroll: true });
  inputs.forEach((input, side) => (input.value = side in keys ? nameOf(keys[side]) : ""));
  if (!isNew) return;
  const hadFocus = byId("panel").contains(document.activeElement) || document.activeElement === byId("clear");
  showPanel(keys);
  if (hadFocus) (keys.length ? byId("panel").querySelector(":scope > :not([hidden]) h2") : inputs[0]).focus();
  for (const [row, own] of tableRows) row.classList.toggle("selected", keys.some((key) => own.includes(key)));
  await showMap(keys, shouldFit);
  requestAnimationFrame(refreshFigures);
}

function go(changes, shouldFit) {
  const entries = Object.entries({ ...state(), ...changes }).filter(([, value]) => value);
  const hash = `#${new URLSearchParams(entries)}`;
  if (hash !== (location.hash || "#")) history.pushState(null, "", hash);
  return show(shouldFit);
}

// A click chooses a pair whole. One language becomes the first, or with Shift the second.
function chooseAmong(keys, event) {
  const [a, b] = keys.filter((key) => languages.has(key));
  const isSecond = event.shiftKey && chosen().length;
  if (a) go(b ? { a, b } : isSecond ? { b: a } : { a, b: "" }, !byId("map").contains(event.target));
}

function folded(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/[’ʼ]/g, "'").replace(/[\s_-]+/g, " ").trim();
}

// A name or any code, or the one name that holds what was typed. `ga` is Irish, and `Ga` is Ga.
function keyFor(typed) {
  const [text, all] = [folded(typed), data.languages];
  const exact =
    all.find(({ key, name }) => [key, name].includes(typed)) ??
    all.find(({ labels }) => labels.includes(typed)) ??
    all.find(({ key, name }) => [key, name].map(folded).includes(text)) ??
    all.find(({ labels }) => labels.map(folded).includes(text));
  const partial = all.filter(({ name }) => folded(name).includes(text));
  return (exact ?? (partial.length === 1 ? partial[0] : undefined))?.key;
}

// By Dice's coefficient of their pairs of letters.
function nearestName(typed) {
  const pairsOf = (text) => [...` ${folded(text)}`].map((_, n, letters) => letters[n] + (letters[n + 1] ?? " "));
  const own = pairsOf(typed);
  const likeness = (pairs) => own.filter((pair) => pairs.includes(pair)).length / (own.length + pairs.length);
  const names = data.languages.map(({ name }) => name);
  return names.reduce((best, name) => (likeness(pairsOf(name)) > likeness(pairsOf(best)) ? name : best));
}

function search(side) {
  const [input, keys] = [inputs[side], chosen()];
  keys[side] = input.value.trim() ? keyFor(input.value.trim()) : "";
  input.setCustomValidity(keys[side] === undefined ? `Choose a name from the list. The nearest is ${nearestName(input.value)}.` : "");
  if (!input.reportValidity()) return;
  const [a = "", b = ""] = new Set(keys.filter(Boolean));
  go({ a, b });
}

async function copyMethods() {
  getSelection().selectAllChildren(byId("methods-text"));
  const isCopied = await navigator.clipboard?.writeText(byId("methods-text").innerText).then(() => true, () => false);
  byId("copied").textContent = isCopied ? "Copied." : "The text is selected. Press Ctrl-C to copy it.";
}

async function start() {
  data = await unpackedJson(byId("data").textContent);
  pairs = data.pairs && new Pairs(data.pairs, await unpacked(byId("numbers").textContent));
  for (const one of data.languages) languages.set(one.key, Object.assign(one, one.pairs && { pairs: new Map(one.pairs) }));
  await startMap();
  figures = [...document.querySelectorAll(".picture")].map((frame) => new Figure(frame));
  const names = data.languages.map(({ name }) => name).sort((a, b) => a.localeCompare(b));
  byId("names").append(...names.map((name) => new Option(name)));
  if (byId("closest")) showClosest(byId("closest"));
  inputs.forEach((input, side) => input.addEventListener("change", () => search(side)));
  for (const [row, keys] of tableRows) row.onclick = (event) => chooseAmong(keys, event);
  for (const button of document.querySelectorAll(".view .tools button")) button.onclick = () => useTool(button);
  for (const link of document.querySelectorAll("nav a")) {
    link.onclick = (event) => {
      event.preventDefault();
      shown.section = undefined;
      go({ section: link.hash.split("=")[1] });
    };
  }
  byId("copy")?.addEventListener("click", copyMethods);
  byId("clear").onclick = () => go({ a: "", b: "" });
  addEventListener("keydown", (event) => event.key === "Escape" && go({ a: "", b: "" }));
  addEventListener("popstate", () => show());
  addEventListener("toggle", refreshFigures, true);
  addEventListener("scroll", () => showTip());
  // A phone's height changes as it scrolls, which is no reason to move the map.
  let width = innerWidth;
  addEventListener("resize", () => width !== (width = innerWidth) && (showMap(chosen(), true), refreshFigures()));
  // A rehearsal loads the fonts and compiles the code, which would double a first choice's time.
  for (const keys of [1, 2].map((count) => data.languages.slice(0, count).map(({ key }) => key))) {
    showPanel(keys);
    await showMap(keys, true);
  }
  await show();
  document.body.dataset.ready = true;
}

start();
