// Small functions of lists and texts, which know nothing of the page or its data.

/**
 * Drops the repeats and keeps the order.
 * @template Item
 * @param {Item[]} items
 */
export function unique(items) {
  return [...new Set(items)];
}

/**
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key} keyOfItem
 */
export function groupedBy(items, keyOfItem) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOfItem(item));
    if (group) group.push(item);
    else groups.set(keyOfItem(item), [item]);
  }
  return groups;
}

/**
 * Joins names into one key for a Map or a Set.
 * @param {string[]} names
 */
export function keyOf(...names) {
  return names.join("\n");
}

/**
 * Whether a text holds every word of a search, in either case.
 * @param {string} text
 * @param {string | null} search
 */
export function hasEveryWord(text, search) {
  const lower = text.toLowerCase();
  return (search ?? "")
    .toLowerCase()
    .split(/[\s*]+/)
    .every((word) => lower.includes(word));
}

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/**
 * Joins the texts that are not empty.
 * @param {OptionalText[]} texts
 * @param {string} separator
 */
export function joined(texts, separator) {
  return texts.filter(Boolean).join(separator);
}

/**
 * @param {string} text
 * @param {number} length
 */
export function clipped(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/**
 * Orders texts so that "b8" comes before "b16".
 * @param {string} one
 * @param {string} other
 */
export function naturalOrder(one, other) {
  return one.localeCompare(other, "en", { numeric: true });
}
