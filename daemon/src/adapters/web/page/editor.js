// The schedule's editor. Nothing reaches the heating before Save.

/** @import {House, Room, Schedule, View} from './types.js' */
import { hashOf, pathOf } from './address.js'
import { get, poll, post } from './api.js'
import { DAY_NAMES, WEEKDAYS, wall, weekday } from './clock.js'
import { assign, button, html, panel, setPressed, setText } from './dom.js'
import { Draft } from './draft.js'
import { icon } from './icons.js'
import { page } from './page.js'
import { NO_SCHEDULE, REFRESH_MS, sharingText } from './schedule.js'
import { optionsOf, stepList } from './step-list.js'
import { timeline } from './timeline.js'
import { attempt } from './toast.js'
import { spellsOf, weekView } from './week.js'
import { nameOf } from './words.js'

const COPIES = [
  ...WEEKDAYS.map((name, day) => ({ name, days: [day] })),
  { name: 'Weekdays', days: [0, 1, 2, 3, 4] },
  { name: 'Weekend', days: [5, 6] },
  { name: 'Every day', days: [0, 1, 2, 3, 4, 5, 6] }
]

/** @type {Map<string | null, Draft>} By schedule, so that a look at another view loses no edit. */
const drafts = new Map()

window.addEventListener('beforeunload', (event) => [...drafts.values()].some((draft) => draft.changed) && event.preventDefault())

/**
 * @param {Room} room
 * @param {House} house
 * @param {AbortSignal} leave
 * @returns {View}
 */
export function editorPage(room, house, leave) {
  const path = pathOf('rooms', room.id, 'schedule')
  /** @type {Schedule | undefined} */
  let saved
  let draft = new Draft([])
  let day = weekday(wall(house.time))
  /** @type {'' | 'saving' | 'saved'} */
  let progress = ''
  const options = () => optionsOf(house.rooms.filter(({ id }) => id === room.id || saved?.rooms.includes(id)), house.units)

  /** @param {() => unknown} change */
  function edit(change) {
    change()
    draw()
  }

  /** @param {Schedule} schedule */
  function heard(schedule) {
    const kept = drafts.get(schedule.id)
    const isSame = JSON.stringify(schedule) === JSON.stringify(saved)
    draft = kept && (kept.changed || isSame) ? kept : new Draft(schedule.steps)
    drafts.set(schedule.id, draft)
    saved = schedule
    draw()
  }

  function discard() {
    if (saved && drafts.delete(saved.id)) heard(saved)
  }

  /** @param {Draft | null} steps nothing goes back to the file's */
  async function store(steps) {
    const id = saved?.id
    if (!id || progress === 'saving') return
    edit(() => (progress = 'saving'))
    await attempt(async () => {
      await post(pathOf('schedules', id, 'set'), steps)
      saved = await get(path)
      progress = 'saved'
      revert.open = false
      discard()
    })
    edit(() => (progress = progress === 'saved' ? progress : ''))
  }

  function add() {
    const step = draft.add(day, options().usual)
    draw()
    steps.focus(step)
  }

  const sharing = html('p', { class: 'summary' }, 'Asking…')
  const tabs = WEEKDAYS.map((name, index) => button({ 'aria-label': DAY_NAMES[index] }, () => edit(() => (day = index)), name))
  const [bar, week] = [timeline(draw), weekView()]
  const steps = stepList(house.units, { changed: draw, remove: (step) => edit(() => draft.remove(step)) })
  const carried = html('p', { class: 'note' })
  const copyHeading = html('h3')
  const copies = COPIES.map(({ name, days }) => button({ class: 'chip' }, () => edit(() => days.forEach((to) => draft.copy(day, to))), name))
  const dayPanel = html(
    'section',
    { class: 'panel day' },
    html('div', { class: 'segments', role: 'group', 'aria-label': 'Day' }, ...tabs),
    bar.element,
    carried,
    steps.element,
    button({ class: 'chip add' }, add, icon('plus'), 'Add a step'),
    copyHeading,
    html('div', { class: 'chips', role: 'group', 'aria-label': 'Copy to' }, ...copies)
  )
  const warning = html('p', { class: 'note' }, 'Every change that was made to this schedule since then is lost.')
  const undoAll = button({ class: 'chip' }, () => store(null), 'Use the house file’s schedule')
  const revert = html('details', { class: 'revert' }, html('summary', {}, 'Go back to how it was set up'), warning, undoAll)
  const status = html('p', { role: 'status' })
  const discarder = button({ class: 'chip plain' }, discard, 'Discard')
  const saver = button({ class: 'chip primary' }, () => draft.changed && !draft.fault && store(draft), 'Save')
  const saveBar = html('div', { class: 'save-bar' }, status, discarder, saver)
  const body = html('div', { class: 'stack', hidden: '' }, dayPanel, panel('The week', [], week.element, revert), saveBar)

  function draw() {
    if (!saved) return
    body.hidden = saved.id === null
    setText(sharing, saved.id === null ? NO_SCHEDULE : sharingText(saved, room.id, house) + (saved.rooms.length > 1 ? ' A change applies there too.' : ''))
    if (body.hidden) return
    const spells = spellsOf(draft, saved.steps)
    const first = spells[day].at(0)
    tabs.forEach((tab, index) => setPressed(tab, index === day))
    bar.update(spells[day], draft.on(day))
    steps.update(draft.on(day), options())
    week.update(spells, house.time)
    setText(carried, first ? `${DAY_NAMES[day]} begins at ${first.targets || first.preset}. Drag a step, or tap its time.` : '')
    setText(copyHeading, `Copy ${DAY_NAMES[day]} to`)
    copies.forEach((copy, index) => copy.classList.toggle('same', COPIES[index].days.every((other) => draft.same(day, other))))
    copies.forEach((copy, index) => (copy.hidden = index === day))
    revert.hidden = !saved.edited
    // An edit that is made while the last is on its way would be lost with the draft.
    dayPanel.inert = progress === 'saving'
    if (draft.changed && progress === 'saved') progress = ''
    status.className = draft.fault ? 'problem' : ''
    setText(status, draft.fault || { '': draft.changed ? 'Not saved yet' : 'No changes', saving: 'Saving…', saved: 'Saved' }[progress])
    discarder.hidden = !draft.changed
    assign(saver, { 'aria-disabled': String(!draft.changed || draft.fault !== '' || progress === 'saving') })
  }

  poll(path, REFRESH_MS, leave, heard)
  const { element } = page({ name: 'Schedule', back: { name: nameOf(room), hash: hashOf('rooms', room.id) }, narrow: true }, sharing, body)
  return { element, update: (now) => edit(() => (house = now)) }
}
