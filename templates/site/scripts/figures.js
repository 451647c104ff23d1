// Numbers as report/markdown.py and domain/units.py write them. tests/report/differences.toml tests both.

import { dashboard } from "tracker/data.js";
import { term } from "tracker/words.js";

/** @type {Intl.NumberFormat[]} */
const formats = [];

/**
 * It rounds as Python does: by the number's exact digits, and a tie to the even side.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  formats[decimals] ??= new Intl.NumberFormat("en", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    roundingMode: "halfEven",
  });
  return formats[decimals].format(/** @type {`${number}`} */ (value.toFixed(100)));
}

/**
 * Four significant digits, or all the digits of a longer whole part. Percent has two decimals at most.
 * @param {number} value
 * @param {string} [unit]
 */
export function figure(value, unit) {
  const size = Math.abs(value);
  if ((Number.isInteger(value) && size < 1e15) || (unit === "MiB" && size >= 100)) return fixed(value, 0);
  if (unit === "%" && size < 10) return size < 0.005 ? "0.00" : fixed(value, 2);
  if (!unit && value > 0.999 && value < 1) return fixed(value, 6);
  if (size < 1e-4 || size >= 1e15) return value.toExponential(3).replace(/e-(\d)$/, "e-0$1");
  return fixed(value, Math.max(0, 3 - Math.floor(Math.log10(size))));
}

/**
 * The unit in which an amount needs neither many digits nor many zeros, and how many of the given unit it is.
 * @param {number} value
 * @param {string} unit
 * @returns {{ unit: string, size: number }}
 */
export function readableUnit(value, unit) {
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
export function amount(value, givenUnit, beside) {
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
export function amounts(before, after, unit) {
  const [smaller, larger] = [Math.abs(before), Math.abs(after)].sort((one, other) => one - other);
  const beside = larger < 100 * smaller ? smaller : null;
  return [amount(before, unit, beside), amount(after, unit, beside)];
}

/**
 * A change from zero has no percentage, so it is given as an amount.
 * @param {number | null} before
 * @param {number | null} after
 */
export function percentChange(before, after) {
  if (before === null || after === null) return "";
  const sign = after > before ? "+" : "-";
  if (before === 0) return after === 0 ? "0.0%" : `${sign}${figure(Math.abs(after))}`;
  const size = 100 * Math.abs((after - before) / before);
  return size < 0.05 ? "0.0%" : `${sign}${fixed(size, size >= 10 ? 0 : 1)}%`;
}
