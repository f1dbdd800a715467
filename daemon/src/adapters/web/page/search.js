// Matching what is typed on a phone, whatever its accents, apostrophes and order of words.

/** @type {Record<string, string>} Letters that Unicode does not split into a plain letter and a mark. */
const PLAIN = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ð: 'd', þ: 'th', ı: 'i' }

/** @param {string} text */
const fold = (text) =>
  text
    .replace(/['‘’ʼ`´]/g, '')
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}/gu, '')
    .replace(/\p{L}/gu, (letter) => PLAIN[letter] ?? letter)

/**
 * @param {string} query
 * @param {string} text
 */
export function matches(query, text) {
  const folded = fold(text)
  return fold(query).split(/[\s\p{P}]+/u).every((word) => folded.includes(word))
}
