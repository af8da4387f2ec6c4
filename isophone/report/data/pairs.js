// The measures of every pair, as report/pair_data.py packed them.

async function unpacked(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length).map((_, n) => letters.charCodeAt(n));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

const unpackedJson = async (text) => JSON.parse(new TextDecoder().decode(await unpacked(text)));

class Pairs {
  constructor({ keys, scales, titles, unusual, fewest, texts }, bytes) {
    Object.assign(this, { keys, scales, titles, unusual, fewest, texts, columns: {} });
    this.rows = new Map(keys.map((key, row) => [key, row]));
    const size = (keys.length * (keys.length - 1)) / 2;
    Object.keys(scales).forEach((name, number) => {
      const column = (this.columns[name] = new Int32Array(size));
      for (let plane = 0; plane < 4; plane++) {
        const start = (4 * number + plane) * size;
        for (let i = 0; i < size; i++) column[i] |= bytes[start + i] << (8 * plane);
      }
    });
  }

  // Where a pair lies in each column, if both are languages of the study.
  index(a, b) {
    const [one, other] = [this.rows.get(a), this.rows.get(b)];
    if (one === undefined || other === undefined || one === other) return undefined;
    const [i, j] = [Math.min(one, other), Math.max(one, other)];
    return i * this.keys.length - (i * (i + 1)) / 2 + j - i - 1;
  }

  value(name, index) {
    const stored = this.columns[name]?.[index];
    return stored ? (stored >> 1) / this.scales[name] : null;
  }

  speech(a, b) {
    const index = this.index(a, b);
    if (index === undefined) return undefined;
    const names = ["lda_cosine", "lda_cosine_low", "lda_cosine_high", "raw_cosine", "fid", "predicted_lda_cosine"];
    const [distance, low, high, rawCosine, fid, predicted] = names.map((name) => this.value(name, index));
    const [km, ldnd] = ["geographic_km", "lexical_ldnd"].map((name) => this.value(name, index));
    return { distance, low, high, rawCosine, fid, predicted, km, ldnd };
  }

  // The rows of `explain_pair`.
  explained(a, b) {
    const index = this.index(a, b);
    const known = Object.keys(this.titles).filter((name) => this.value(name, index) !== null);
    const rows = known.map((measure) => {
      const percentile = this.percentile(measure, index);
      const reading = percentile <= this.unusual ? "unusually alike" : percentile >= 1 - this.unusual ? "unusually unlike" : "ordinary";
      return {
        measure,
        percentile,
        reading: percentile === null ? null : reading,
        distance: this.value(measure, index),
        shared: this.texts[`${measure}:shared`]?.[this.value(`${measure}:shared`, index)],
      };
    });
    return rows.sort((one, other) => one.percentile - other.percentile);
  }

  percentile(name, index) {
    const column = this.columns[name];
    const own = column[index];
    let [known, rank] = [0, 0];
    for (let i = 0; i < column.length; i++) {
      if (!column[i]) continue;
      known++;
      rank += column[i] < own ? 1 : column[i] === own ? 0.5 : 0;
    }
    return known < this.fewest ? null : rank / known;
  }

  // A header and a row for each pair, for the figures that have too many rows to carry their own.
  *table() {
    const names = Object.keys(this.scales).filter((name) => !name.includes(":"));
    yield ["language_a", "language_b", ...names];
    let index = 0;
    for (const [row, a] of this.keys.entries()) {
      for (const b of this.keys.slice(row + 1)) {
        yield [a, b, ...names.map((name) => this.value(name, index))];
        index++;
      }
    }
  }
}
