// What an adaptive room has found out about itself.

/** @import {Learned, Room} from './types.js' */
import { figureList, html, panel, setText } from './dom.js'
import { count, degrees } from './words.js'

/** @param {Room} room */
function standing({ control, learned }) {
  if (control !== 'adaptive') return 'This room switches at fixed thresholds. Under adaptive control, it would learn how it warms and cools.'
  if (!learned) return 'It learns how much heat this room needs in each weather, and how early to start. There is nothing to set.'
  if (!learned.has_learned) return 'It has learned nothing yet. That takes at least half a day, with the equipment running for some of it.'
  const trust = learned.predictions_hold ? 'Its predictions hold, so it steers by them.' : 'Until its predictions hold, it switches at fixed thresholds.'
  return `From ${count(learned.hours, 'hour')} of running. ${trust}`
}

/** @param {Learned} learned */
function figures(learned) {
  /** @param {number | null} minutes */
  const lag = (minutes) => (minutes === null ? null : `${minutes} min`)
  /** @param {number | null} lift */
  const reach = (lift) => (lift === null ? null : degrees(Math.abs(lift)))
  const heating = [
    ['Heating can hold it above the outdoors by', reach(learned.heat_lift)],
    ['Heating builds up in', lag(learned.heat_lag_minutes)]
  ]
  const cooling = [
    ['Cooling can hold it below the outdoors by', reach(learned.cool_lift)],
    ['Cooling builds up in', lag(learned.cool_lag_minutes)]
  ]
  return [
    ...(learned.has_learned_heat ? heating : []),
    ...(learned.has_learned_cool ? cooling : []),
    ['Left alone, it goes half way to the outdoors in', `${learned.half_life_hours} h`]
  ].flatMap(([name, value]) => (name && value ? [{ name, value }] : []))
}

export function learnedPanel() {
  const summary = html('p', { class: 'summary' })
  const { list, show } = figureList()

  /** @param {Room} room */
  function update(room) {
    setText(summary, standing(room))
    show(room.learned?.has_learned ? figures(room.learned) : [])
  }

  return { element: panel('What it has learned', [], summary, list), update }
}
