// A week's schedule, a bar for each day. A spell is as wide as it is long, but never too narrow for its words.

/** @import {Draft, DraftStep} from './draft.js' */
/** @import {Step} from './types.js' */
import { DAY, WEEKDAYS, wall, weekday } from './clock.js'
import { html, rows } from './dom.js'
import { MINUTES_A_DAY, minuteOf } from './draft.js'
import { targetsText } from './hold-words.js'
import { title } from './words.js'

/**
 * @typedef {object} Spell
 * @property {string} at
 * @property {number} minutes
 * @property {string} preset
 * @property {string} targets
 * @property {number} warmth from 0, the week's coolest, to 1
 */

/**
 * What is in force through each day. A day begins with the last step before it, around the week.
 * @param {Draft} draft
 * @param {Step[]} saved the room's own steps, which tell what its presets stand for
 * @returns {Spell[][]}
 */
export function spellsOf(draft, saved) {
  /** @param {DraftStep} step */
  function values({ target, preset }) {
    const known = preset === null ? undefined : saved.find((step) => step.preset === preset)
    return [known ? [known.heat, known.cool] : target].flat().filter((value) => value !== null)
  }
  const levels = WEEKDAYS.flatMap((_, day) => draft.on(day).flatMap((step) => values(step).slice(0, 1)))
  const [least, most] = [Math.min(...levels), Math.max(...levels)]
  return WEEKDAYS.map((_, day) => {
    const carried = draft.before(day)
    const steps = carried ? [{ ...carried, at: '00:00' }, ...draft.on(day)] : []
    const spells = steps.map((step, index) => {
      const [target_low, target_high] = values(step)
      return {
        at: step.at,
        minutes: (steps[index + 1] ? minuteOf(steps[index + 1]) : MINUTES_A_DAY) - minuteOf(step),
        preset: title(step.preset ?? ''),
        targets: targetsText({ target_low, target_high }),
        warmth: target_low === undefined ? 0 : (target_low - least) / (most - least || 1)
      }
    })
    return spells.filter(({ minutes }) => minutes > 0)
  })
}

/**
 * @param {Spell} spell
 * @param {Node[]} children
 */
export function spellBlock({ minutes, warmth }, ...children) {
  const block = html('li', { class: 'spell' }, ...children)
  block.style.flexGrow = String(minutes)
  block.style.setProperty('--warmth', `${10 + warmth * 32}%`)
  return block
}

/** @param {{name: string, spells: Spell[], current: string | undefined}} day */
function dayRow({ name, spells, current }) {
  const blocks = spells.map((spell) => {
    const { at, preset, targets } = spell
    const block = spellBlock(spell, html('span', { 'aria-hidden': 'true' }, html('b', {}, targets || preset), html('small', {}, at)))
    block.title = `From ${at}: ${[preset, targets].filter(Boolean).join(', ')}`
    block.setAttribute('aria-label', block.title)
    if (at === current) block.setAttribute('aria-current', 'time')
    return block
  })
  return html('li', { class: current ? 'today' : '' }, html('span', {}, name), html('ol', {}, ...blocks))
}

export function weekView() {
  const element = html('ul', { class: 'week' })
  const show = rows(element, dayRow)

  /**
   * @param {Spell[][]} week
   * @param {string} time
   */
  function update(week, time) {
    const begun = week[weekday(wall(time))].filter((spell) => minuteOf(spell) * 60_000 <= wall(time) % DAY)
    show(week.map((spells, day) => ({ name: WEEKDAYS[day], spells, current: day === weekday(wall(time)) ? begun.at(-1)?.at : undefined })))
  }

  return { element, update }
}
