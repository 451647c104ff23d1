// Numbers as the comment writes them. report/markdown.py and domain/units.py have the same rules.

/**
 * Four significant digits, or all the digits of a longer whole part. Percent has two decimals at most.
 * @param {number} value
 * @param {string} [unit]
 */
function figure(value, unit) {
  const size = Math.abs(value);
  if (!unit && size > 0.999 && size < 1) return value.toFixed(6);
  const isWhole = Number.isInteger(value) || (unit === "MiB" && size >= 100);
  if (unit === "%" && size < 10 && !isWhole) return size < 0.005 ? "0.00" : value.toFixed(2);
  if (value !== 0 && (size < 1e-4 || size >= 1e15)) return value.toExponential(3);
  const digits = isWhole ? 0 : Math.max(0, 3 - Math.floor(Math.log10(size)));
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/**
 * The unit in which an amount needs neither many digits nor many zeros, and how many of the given unit it is.
 * @param {number} value
 * @param {string} unit
 * @returns {{ unit: string, size: number }}
 */
function readableUnit(value, unit) {
  const magnitude = Math.abs(value);
  for (const { most, units } of dashboard.ladders) {
    const own = units.find(([name]) => name === unit);
    if (!own || value === 0 || (magnitude >= 0.1 && magnitude < most)) continue;
    const [name, size] = units.findLast((each) => magnitude * own[1] >= each[1]) ?? units[0];
    return { unit: name, size: size / own[1] };
  }
  return { unit, size: 1 };
}

/**
 * @param {number | null} value
 * @param {string} givenUnit
 * @param {number | null} [beside] A figure whose unit it takes, so that the two are easy to compare.
 */
function amount(value, givenUnit, beside) {
  if (value === null) return "";
  const { unit, size } = readableUnit(beside || value, givenUnit);
  // Dividing can leave a whole number a last binary digit off.
  const scaled = size === 1 ? value : Number((value / size).toPrecision(12));
  if (unit === "%") return `${figure(scaled, unit)}%`;
  return `${figure(scaled, unit)} ${term("unit", unit)}`.trim();
}

/**
 * Two figures in the unit of the smaller one, unless they lie too far apart for that.
 * @param {number} before
 * @param {number} after
 * @param {string} unit
 */
function amounts(before, after, unit) {
  const [smaller, larger] = [Math.abs(before), Math.abs(after)].sort((one, other) => one - other);
  const beside = larger < 100 * smaller ? smaller : null;
  return [amount(before, unit, beside), amount(after, unit, beside)];
}

/**
 * A change from zero has no percentage, so it is given as an amount in brackets.
 * @param {number | null} before
 * @param {number | null} after
 */
function percentChange(before, after) {
  if (before === null || after === null) return "";
  const sign = after > before ? "+" : "−";
  if (before === 0) return after === 0 ? "0.0%" : `(${sign}${figure(Math.abs(after))})`;
  const size = 100 * Math.abs((after - before) / before);
  if (size < 0.05) return "0.0%";
  return `${sign}${size >= 10 ? Math.round(size).toLocaleString("en") : size.toFixed(1)}%`;
}
