// The page's own addresses, such as `#/rooms/küche/schedule`, and the API's paths. An id may hold any letter.

/** @param {(string | number)[]} parts */
export const pathOf = (...parts) => parts.map(encodeURIComponent).join('/')

/** @param {(string | number)[]} parts */
export const hashOf = (...parts) => `#/${pathOf(...parts)}`

/** @param {string} hash */
export function partsOf(hash) {
  const parts = hash.split('/').slice(1)
  try {
    return parts.map(decodeURIComponent)
  } catch {
    // A stray % was typed. No id has one, so the address leads nowhere.
    return parts
  }
}
