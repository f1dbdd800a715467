// A temperature between − and +.

import { assign, button, html, setText } from './dom.js'
import { icon } from './icons.js'
import { degrees } from './words.js'

/**
 * @typedef {object} Stepping
 * @property {number | null} value
 * @property {string} direction `heat`, `cool` or `off`
 * @property {string} label shown above the value
 * @property {string} what follows "Raise" and "Lower" for a screen reader
 * @property {(way: 1 | -1) => boolean} canMove
 */

/** @param {(way: 1 | -1) => void} press */
export function stepper(press) {
  const label = html('span', { class: 'note' })
  const value = html('span', { class: 'target' })
  const ways = /** @type {const} */ ([-1, 1]).map((way) => ({ way, element: button({ class: 'round' }, () => press(way), icon(way > 0 ? 'plus' : 'minus')) }))
  const shown = html('p', {}, label, value)
  const element = html('div', { class: 'stepper' }, ways[0].element, shown, ways[1].element)
  // Only the target in use is read out: a schedule may change two hundred at once.
  element.addEventListener('focusin', () => shown.setAttribute('aria-live', 'polite'))
  element.addEventListener('focusout', () => shown.removeAttribute('aria-live'))

  /** @param {Stepping} now */
  function update(now) {
    assign(element, { 'data-way': now.direction })
    setText(label, now.label)
    setText(value, degrees(now.value))
    for (const { way, element } of ways) {
      assign(element, { 'aria-label': `${way > 0 ? 'Raise' : 'Lower'} ${now.what}`, 'aria-disabled': String(!now.canMove(way)) })
    }
  }

  return { element, update }
}
