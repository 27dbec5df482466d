/** Finding tags by what is typed. */

/** Ignores case, accents, and how words or levels are joined. @param {string} text */
export const fold = (text) =>
  text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replace(/[\s_|-]+/g, " ").trim();

/**
 * The tags that hold `query`: the very tag first, then those that start with it, then those with a word that does.
 * @param {string[]} tags @param {string} query
 */
export function search(tags, query) {
  const wanted = fold(query);
  const rank = (tag) => {
    const name = fold(tag);
    const tests = [tag === query, name === wanted, name.startsWith(wanted), name.includes(` ${wanted}`), name.includes(wanted)];
    return tests.indexOf(true);
  };
  return tags
    .map((tag) => ({ tag, rank: rank(tag) }))
    .filter((match) => match.rank >= 0)
    .sort((a, b) => a.rank - b.rank)
    .map((match) => match.tag);
}
