// Which line of one text stands for which line of another.

/** @typedef {{number: number, text: string, faults?: string[]}} Line */

/** Two lines or tests with a smaller share of common words are not versions of each other. */
const LEAST_LIKENESS = 0.5;
/** Past so many pairs of lines, only equal lines are matched. */
const MOST_PAIRS_BY_LIKENESS = 250_000;
/** Past so many, lines are set side by side in their order. */
const MOST_PAIRS = 25_000_000;

/** @param {string} text */
function wordsOf(text) {
  return new Set(text.match(/[\p{L}\p{N}_]+|[^\s\p{L}\p{N}_]/gu));
}

/** From 0 to 1. @param {Set<string>} some @param {Set<string>} others */
function likeness(some, others) {
  let common = 0;
  for (const word of some) if (others.has(word)) common += 1;
  return (2 * common) / (some.size + others.size || 1);
}

/**
 * Keeps both orders, and matches as much as it can: equal lines first, then similar ones.
 * @param {Line[]} before @param {Line[]} after @returns {[Line | undefined, Line | undefined][]}
 */
function align(before, after) {
  const pairs = before.length * after.length;
  if (pairs > MOST_PAIRS) return Array.from({ length: Math.max(before.length, after.length) }, (_, at) => [before[at], after[at]]);
  const [oldTexts, newTexts] = [before, after].map((lines) => lines.map((line) => line.text.trim()));
  const [oldWords, newWords] = [oldTexts, newTexts].map((texts) => texts.map(wordsOf));
  const gain = (/** @type {number} */ left, /** @type {number} */ right) => {
    // Blank lines and lone braces are everywhere, and must not pull statements apart.
    if (oldTexts[left] === newTexts[right]) return oldTexts[left].length > 1 ? 200 : 20;
    const share = pairs > MOST_PAIRS_BY_LIKENESS ? 0 : likeness(oldWords[left], newWords[right]);
    return share >= LEAST_LIKENESS ? Math.round(100 * share) : 0;
  };
  // best[left][right] is the greatest gain from these two lines on.
  const best = Array.from({ length: before.length + 1 }, () => new Uint32Array(after.length + 1));
  for (let left = before.length - 1; left >= 0; left--) {
    for (let right = after.length - 1; right >= 0; right--) {
      best[left][right] = Math.max(best[left + 1][right], best[left][right + 1], best[left + 1][right + 1] + gain(left, right));
    }
  }
  /** @type {[Line | undefined, Line | undefined][]} */
  const rows = [];
  let left = 0;
  let right = 0;
  while (left < before.length || right < after.length) {
    const matched = left < before.length && right < after.length ? gain(left, right) : 0;
    if (matched && best[left][right] === best[left + 1][right + 1] + matched) rows.push([before[left++], after[right++]]);
    else if (left < before.length && best[left][right] === best[left + 1][right]) rows.push([before[left++], undefined]);
    else rows.push([undefined, after[right++]]);
  }
  return rows;
}
