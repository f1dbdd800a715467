// A room's schedule at a glance, and the way to its editor.

/** @import {House, Schedule, View} from './types.js' */
import { hashOf, pathOf } from './address.js'
import { poll } from './api.js'
import { html, panel, setText } from './dom.js'
import { Draft } from './draft.js'
import { spellsOf, weekView } from './week.js'
import { list, nameOf } from './words.js'

export const REFRESH_MS = 15_000
export const NO_SCHEDULE = 'This room follows no schedule, and this page cannot give it one. Whoever set Hearth up can, in the house file.'

/**
 * @param {Schedule} schedule
 * @param {string} id of the room that is being looked at
 * @param {House} house
 */
export function sharingText({ rooms }, id, house) {
  const others = house.rooms.filter((room) => room.id !== id && rooms.includes(room.id))
  return others.length ? `Shared with ${list(others.map(nameOf))}.` : 'No other room shares it.'
}

/**
 * @param {string} id
 * @param {House} house
 * @param {AbortSignal} leave
 * @returns {View}
 */
export function schedulePanel(id, house, leave) {
  const week = weekView()
  const note = html('p', { class: 'note' }, 'Asking…')
  const edit = html('a', { class: 'chip', href: hashOf('rooms', id, 'schedule'), 'aria-label': 'Edit the schedule', hidden: '' }, 'Edit')
  /** @type {Schedule | undefined} */
  let schedule

  function draw() {
    if (!schedule) return
    edit.hidden = week.element.hidden = schedule.id === null
    setText(note, schedule.id === null ? NO_SCHEDULE : sharingText(schedule, id, house))
    week.update(spellsOf(new Draft(schedule.steps), schedule.steps), house.time)
  }

  poll(pathOf('rooms', id, 'schedule'), REFRESH_MS, leave, (answer) => {
    schedule = answer
    draw()
  })
  return {
    element: panel('Schedule', [edit], week.element, note),
    update(now) {
      house = now
      draw()
    }
  }
}
