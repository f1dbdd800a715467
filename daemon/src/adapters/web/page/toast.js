// One message about a command, at the foot of the screen however far the page has scrolled.

import { causeOf } from './api.js'
import { button, html, setText } from './dom.js'

const text = html('span', { role: 'alert' })
/** @type {Element | null} What had the keyboard's focus when the message came. */
let origin = null
/** The view that the message belongs to. One that comes with a change of view is for the new view. */
let address = ''

window.addEventListener('hashchange', () => location.hash === address || tell(''))

function dismiss() {
  // The button is about to vanish, and the keyboard's place with it.
  if (origin instanceof HTMLElement) origin.focus({ preventScroll: true })
  tell('')
}

export const toast = html('div', { class: 'toast', hidden: '' }, text, button({ class: 'chip plain' }, dismiss, 'Dismiss'))

/**
 * @param {string} message nothing clears the last one
 * @returns {() => void} withdraws this message, if it is still shown
 */
export function tell(message) {
  origin = document.activeElement
  address = location.hash
  toast.hidden = !message
  setText(text, message)
  return () => void (text.textContent === message && tell(''))
}

/**
 * Tells of the failure of `work`, if it fails.
 * @param {() => Promise<unknown>} work
 */
export async function attempt(work) {
  tell('')
  await work().catch((error) => tell(causeOf(error)))
}
