// Taking a view away, as an image or as rows, and enlarging it.

const PNG_SCALE = 300 / 72;
const MOST_PIXELS = 16e6; // in a canvas, on a phone
const ZOOMS = [1, 1.6, 2.5, 4, 6];

function download(name, parts, type) {
  const href = URL.createObjectURL(new Blob(parts, { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function savePicture(view, format) {
  const svg = view.querySelector(".picture.wide > svg");
  const text = new XMLSerializer().serializeToString(svg);
  if (format === "svg") return download(`${view.id}.svg`, [text], "image/svg+xml");
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const { width, height } = svg.viewBox.baseVal;
  const scale = Math.min(PNG_SCALE, Math.sqrt(MOST_PIXELS / (width * height)));
  const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download(`${view.id}.png`, [blob], "image/png"));
}

// Text is quoted, and gets an apostrophe where a spreadsheet would run it, as in every export.
function csvLine(cells) {
  const quoted = (text) => `"${text.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
  return `${cells.map((cell) => (typeof cell === "string" ? quoted(cell) : cell)).join(",")}\n`;
}

function saveRows(name, text, pairs) {
  const lines = text === null ? Array.from(pairs.table(), csvLine) : [text];
  // Excel takes a file for UTF-8 only if it starts with this mark.
  download(name, ["\ufeff", ...lines], "text/csv");
}

function zoom(view, step) {
  const frame = view.querySelector(".scroll");
  const before = Number(view.style.getPropertyValue("--zoom") || 1);
  const after = ZOOMS[ZOOMS.indexOf(before) + step] ?? before;
  const middle = frame.scrollLeft + frame.clientWidth / 2;
  view.style.setProperty("--zoom", after);
  view.classList.toggle("zoomed", after > 1);
  frame.scrollLeft = (middle * after) / before - frame.clientWidth / 2;
}
