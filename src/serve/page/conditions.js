// Adds a keyword's condition to a filter, or takes it out, whatever else has been typed.

const QUOTED = /"(?:[^"\\]|\\.)*"/gs;
const LAST_CONDITION = new RegExp(`(?:^|\\s)(keyword:${QUOTED.source})$`, "s");

/** @param {string} keyword */
const condition = (keyword) => `keyword:"${keyword.replace(/["\\]/g, "\\$&")}"`;

/**
 * Whether it has an `OR` outside all parentheses, which would part it from an added condition.
 * @param {string} where
 */
function isUnion(where) {
  let outer = where.replace(QUOTED, "");
  while (/\([^()]*\)/.test(outer)) outer = outer.replace(/\([^()]*\)/g, " ");
  return /(^|\s)(OR|\|\|)\s/.test(outer);
}

/**
 * Parts a filter into the keywords' conditions at its end, and what stands before them.
 * @param {string} where
 */
function split(where) {
  /** @type {string[]} */
  const chosen = [];
  let rest = isUnion(where) ? `(${where.trim()})` : where.trim();
  for (let last; (last = LAST_CONDITION.exec(rest));) {
    const before = rest.slice(0, last.index).trim();
    if (/(\b(AND|NOT)|&&)$/.test(before)) break;
    chosen.unshift(last[1]);
    rest = before;
  }
  return { chosen, rest };
}

/** @type {(where: string, keyword: string) => boolean} */
export const isChosen = (where, keyword) => split(where).chosen.includes(condition(keyword));

/**
 * @param {string} where
 * @param {string} keyword
 */
export function toggled(where, keyword) {
  const { chosen, rest } = split(where);
  const conditions = new Set(chosen);
  if (!conditions.delete(condition(keyword))) conditions.add(condition(keyword));
  return [rest, ...conditions].join(" ").trim();
}
