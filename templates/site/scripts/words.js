// Phrases and figures in the reader's language.

let language = document.documentElement.lang;

function words() {
  return site.words[language];
}

function say(key, values = {}) {
  const { phrases } = words();
  const text = (values.n === 1 && phrases[`site.${key}_one`]) || phrases[`site.${key}`];
  return text.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}

// A metric, unit, status, fact or axis, translated if it is one of the tracker's own.
function term(group, name) {
  return words().phrases[`${group}.${name}`] ?? name;
}

// As in the comment: four significant digits, and every digit of a larger whole part.
function figure(value, unit) {
  const size = Math.abs(value);
  if (!unit && size > 0.999 && size < 1) return value.toFixed(6);
  if (value && (size < 1e-4 || size >= 1e15)) return value.toExponential(3);
  const isWhole = Number.isInteger(value) || (unit === "MiB" && size >= 100);
  const digits = isWhole ? 0 : Math.max(0, 3 - Math.floor(Math.log10(size)));
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

function amount(value, unit) {
  if (value == null) return "";
  return unit === "%" ? `${figure(value, unit)}%` : `${figure(value, unit)} ${term("unit", unit ?? "")}`.trim();
}

function percent(before, after) {
  if (before == null || after == null) return "";
  const sign = after > before ? "+" : "−";
  if (!before) return after ? `(${sign}${figure(Math.abs(after))})` : "0.0%";
  const size = 100 * Math.abs((after - before) / before);
  return size < 0.05 ? "0.0%" : `${sign}${size.toFixed(size >= 10 ? 0 : 1)}%`;
}

const SIGNS = { worse: "▲", better: "▽", failed: "✕" };

// A word beside the colour.
function judged(text, way) {
  return way ? h("span", { class: `way ${way}` }, `${text} ${say(way)}`) : text;
}

function failure(status) {
  return h("span", { class: "way failed" }, `${SIGNS.failed} ${term("status", status)}`);
}

function short(sha) {
  return /^[0-9a-f]{13,}$/.test(sha) ? sha.slice(0, 7) : sha;
}

function commitUrl(sha) {
  const repository = findCommit(sha)?.repoUrl || site.repoUrl;
  return /^https?:\/\//.test(repository) && /^[0-9a-f]{7,}$/.test(sha) ? `${repository}/commit/${sha}` : null;
}

function commitLink(sha, otherwise) {
  const href = commitUrl(sha) ?? otherwise;
  const code = h("code", null, short(sha));
  return href ? h("a", { href }, code) : code;
}

function caseLink(row, attributes) {
  const testbed = site.hasTestbeds && h("span", { class: "muted" }, ` · ${row.testbed}`);
  return h("a", { href: caseAddress(row), ...attributes }, breakable(row.name), testbed);
}

function differencesTable(differences, from, to) {
  return table([say("what"), from, to], differences.map(([name, ...both]) => [term("fact", name), ...both.map((each) => h("code", null, each))]));
}
