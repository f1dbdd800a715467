// Away, the presets that several rooms share, and Resume, for all rooms at once.

/** @import {House, View} from './types.js' */
import { pathOf } from './address.js'
import { get, post } from './api.js'
import { endAwayAtHoliday, isOnHoliday } from './away.js'
import { button, html, rows } from './dom.js'
import { refusalsText, sendToHouse } from './house-commands.js'
import { withoutTanks } from './tank.js'
import { presetCommand } from './targets.js'
import { attempt, tell } from './toast.js'
import { isAway, title } from './words.js'

/**
 * Left beneath the new preset, Away would come back at the next step.
 * @param {Record<string, string>} refused
 */
async function endOlderPresets(refused) {
  /** @type {House} */
  const { rooms } = await get('house')
  for (const room of rooms.filter(({ id }) => !Object.hasOwn(refused, id))) {
    for (const { id } of room.holds.filter(({ kind }) => kind === 'preset').slice(1)) await post(pathOf('rooms', room.id, 'set'), { end: id })
  }
}

/**
 * @param {House} house
 * @returns {View}
 */
export function everyRoom(house) {
  const chips = html('div', { class: 'chips' })
  const element = html('div', { class: 'every-room', role: 'group', 'aria-label': 'Every room' }, html('span', { class: 'note' }, 'Every room'), chips)

  /** @param {string} preset */
  async function choose(preset) {
    const refused = await sendToHouse(presetCommand(preset))
    for (const room of house.rooms) if (!room.presets.includes(preset) && Object.hasOwn(refused, room.id)) refused[room.id] = `no ${title(preset)} is set up there`
    tell(refusalsText(refused, house))
    await endOlderPresets(refused)
    // During a holiday, the daemon itself ends Away within hours.
    if (isAway(preset)) await endAwayAtHoliday((room) => !isOnHoliday(room))
  }

  const resume = async () => tell(refusalsText(await sendToHouse({ schedule: 'resume' }), house))

  const show = rows(chips, (/** @type {string} */ preset) =>
    preset === 'none'
      ? button({ class: 'chip plain' }, () => attempt(resume), 'Resume')
      : button({ class: 'chip' }, () => attempt(() => choose(preset)), title(preset))
  )

  return {
    element,
    update(now) {
      house = now
      const rooms = withoutTanks(house)
      const all = rooms.flatMap((room) => room.presets)
      const shared = [...new Set(all)].filter((preset) => isAway(preset) || all.indexOf(preset) !== all.lastIndexOf(preset))
      element.hidden = rooms.length < 2 || (shared.length === 0 && !rooms.some((room) => room.has_schedule))
      show([...shared, 'none'])
    }
  }
}
