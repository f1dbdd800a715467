// One day of the schedule to scale, with a handle to drag for each step.

/** @import {DraftStep} from './draft.js' */
/** @import {Spell} from './week.js' */
import { html, keyed, rows, setText } from './dom.js'
import { MINUTES_A_DAY, minuteOf, timeOf } from './draft.js'
import { draggable, shareAlong } from './drag.js'
import { spellBlock } from './week.js'

const SNAP_MINUTES = 15

/** @param {() => void} changed */
export function timeline(changed) {
  const [bar, handles] = [html('ol'), html('div')]
  const hours = html('p', { class: 'hours' }, ...['0', '6', '12', '18', '24'].map((hour) => html('span', {}, hour)))
  /** @type {Spell[]} */
  let spells = []
  const showSpells = rows(bar, (/** @type {Spell} */ spell) => spellBlock(spell))
  const showHandles = keyed(handles, (/** @type {DraftStep} */ step) => String(step.key), (step) => {
    const [setting, time] = [html('span'), html('time')]
    const element = html('div', { class: 'handle' }, setting, time)
    draggable(element, (clientX) => {
      const minute = Math.round((shareAlong(bar, clientX) * MINUTES_A_DAY) / SNAP_MINUTES) * SNAP_MINUTES
      step.at = timeOf(Math.min(minute, MINUTES_A_DAY - SNAP_MINUTES))
      changed()
    })
    return {
      element,
      update() {
        element.style.left = `${(minuteOf(step) / MINUTES_A_DAY) * 100}%`
        setText(time, step.at)
        setText(setting, spells.find(({ at }) => at === step.at)?.targets ?? '')
      }
    }
  })

  /**
   * @param {Spell[]} newSpells
   * @param {DraftStep[]} steps
   */
  function update(newSpells, steps) {
    spells = newSpells
    showSpells(spells)
    // In an order that a drag cannot change: a handle that is moved in the document loses its finger.
    showHandles([...steps].sort((one, other) => one.key - other.key))
  }

  // The list of steps does all that this does, by keyboard too.
  return { element: html('div', { class: 'timeline', 'aria-hidden': 'true' }, bar, handles, hours), update }
}
