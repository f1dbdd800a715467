// The frame of every view but the overview.

/** @import {View} from './types.js' */
import { html } from './dom.js'
import { icon } from './icons.js'

/**
 * @param {{name: string, back?: {name: string, hash: string}, narrow?: boolean}} frame
 * @param {(Node | string)[]} children
 */
export function page({ name, back, narrow }, ...children) {
  const heading = html('h1', { tabindex: -1 }, name)
  const link = back ? html('a', { class: 'back', href: back.hash }, icon('back'), back.name) : ''
  return { heading, element: html('div', { class: narrow ? 'stack narrow' : 'stack' }, html('div', {}, link, heading), ...children) }
}

export const TO_HOUSE = { name: 'The house', hash: '#/' }

/** @returns {View} */
export function missingPage() {
  const { element } = page({ name: 'Not in this house', back: TO_HOUSE }, html('p', { class: 'summary' }, 'No room, plant or rule has this address.'))
  return { element, update() {} }
}
