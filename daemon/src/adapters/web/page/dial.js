// The room's temperature, in an arc that shows how far it is from its target.

/** @import {Room, Units} from './types.js' */
import { assign, html, setText, svg } from './dom.js'
import { isTank } from './tank.js'
import { reading } from './words.js'

const RADIUS = 62
const SWEEP = 1.5 * Math.PI

/** @param {number} share of the way along the arc */
function point(share) {
  const angle = (share - 0.5) * SWEEP
  return { cx: (70 + RADIUS * Math.sin(angle)).toFixed(1), cy: (70 - RADIUS * Math.cos(angle)).toFixed(1) }
}

/** @param {number[]} shares */
function arc(...shares) {
  const [from, to] = [Math.min(...shares), Math.max(...shares)]
  const [start, end] = [point(from), point(to)]
  return `M${start.cx} ${start.cy}A${RADIUS} ${RADIUS} 0 ${Number((to - from) * SWEEP > Math.PI)} 1 ${end.cx} ${end.cy}`
}

export function dial() {
  const filled = svg('path', { class: 'filled' })
  const now = svg('circle', { class: 'now', r: 4 })
  const marks = [svg('circle', { r: 6 }), svg('circle', { r: 6 })]
  const track = svg('path', { class: 'track', d: arc(0, 1) })
  const value = html('span', { class: 'temperature' })
  const note = html('span', { class: 'note' })
  const picture = svg('svg', { viewBox: '0 0 140 124', 'aria-hidden': 'true' }, track, filled, ...marks, now)

  /**
   * @param {Room} room
   * @param {Units} units
   */
  function update(room, units) {
    /** @param {number} degrees */
    const share = (degrees) => Math.min(1, Math.max(0, (degrees - room.min_target) / (room.max_target - room.min_target || 1)))
    const heatsTo = room.mode === 'heat' ? room.target : room.target_low
    const coolsTo = room.mode === 'cool' ? room.target : room.target_high
    for (const [index, target] of [heatsTo, coolsTo].entries()) {
      assign(marks[index], target === null ? { class: 'absent' } : { class: index ? 'mark cool' : 'mark heat', ...point(share(target)) })
    }
    const at = room.temperature === null ? null : share(room.temperature)
    assign(now, at === null ? { class: 'absent' } : { class: 'now', ...point(at) })
    assign(filled, { d: at === null ? '' : arc(0, at) })
    setText(value, reading(room.temperature))
    const humidity = room.humidity === null ? `${isTank(room) ? 'At the top' : 'Inside'}, °${units}` : `${Math.round(room.humidity)}% humidity`
    setText(note, room.temperature === null ? 'No reading' : humidity)
  }

  return { element: html('div', { class: 'dial' }, picture, html('p', {}, value, note)), update }
}
