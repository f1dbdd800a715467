// Follows the daemon, and shows the view that the address names.

/** @import {House, View} from './types.js' */
import { absenceBanners } from './absence.js'
import { partsOf } from './address.js'
import { follow } from './api.js'
import { dayAndTime, wall } from './clock.js'
import { plantPage, roomPage, rulePage } from './detail.js'
import { assign, setText } from './dom.js'
import { editorPage } from './editor.js'
import { holidayPage } from './holiday.js'
import { overview } from './overview.js'
import { missingPage } from './page.js'
import { problemsPanel } from './problems.js'
import { signOutButton } from './session.js'
import { toast } from './toast.js'
import { usagePage } from './usage.js'
import { degrees, nameOf, title } from './words.js'

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector))

const [problems, absences] = [problemsPanel(), absenceBanners()]
document.body.append(toast)
find('#problems').append(problems.element, absences.element)
find('footer').append(signOutButton())

/** @type {House | undefined} */
let house
/** @type {{key: string, view: View, leave: AbortController} | undefined} */
let shown

/**
 * @param {House} house
 * @returns {{key: string, name?: string, open: (leave: AbortSignal) => View}}
 */
function route(house) {
  const [kind, id, part] = partsOf(location.hash)
  if (!kind) return { key: 'house', open: () => overview(house) }
  const key = `${kind}/${id}/${part}`
  if (kind === 'usage') return { key, name: 'Usage', open: (leave) => usagePage(house, leave) }
  if (kind === 'holiday' && house.rooms.length > 0) return { key, name: 'Holiday', open: () => holidayPage(house, id) }
  const room = kind === 'rooms' && house.rooms.find((room) => room.id === id)
  if (room) return { key, name: nameOf(room), open: (leave) => (part === 'schedule' ? editorPage : roomPage)(room, house, leave) }
  const plant = kind === 'plants' && house.plants.find((plant) => plant.id === id)
  if (plant) return { key, name: nameOf(plant), open: (leave) => plantPage(plant, leave) }
  if (kind === 'rules' && house.rules.some((rule) => rule.id === id)) return { key, name: title(id), open: (leave) => rulePage(id, leave) }
  return { key: 'missing', open: missingPage }
}

function markTab() {
  const tabs = [...find('nav').querySelectorAll('a')]
  const current = tabs.find((tab) => partsOf(tab.hash)[0] === partsOf(location.hash)[0]) ?? tabs[0]
  for (const tab of tabs) assign(tab, { 'aria-current': String(tab === current) })
}

function draw() {
  if (!house) return
  const wanted = route(house)
  // A daemon that comes back may be another house altogether.
  const key = `${wanted.key} ${house.units} ${house.demo !== null}`
  if (shown?.key !== key) {
    shown?.leave.abort()
    const leave = new AbortController()
    shown = { key, leave, view: wanted.open(leave.signal) }
    find('main').replaceChildren(shown.view.element)
    document.title = wanted.name ? `${wanted.name} · Hearth` : 'Hearth'
    markTab()
  }
  shown.view.update(house)
}

/** @param {House} now */
function heard(now) {
  house = now
  document.body.classList.remove('lost')
  const noBroker = 'The MQTT broker is out of reach. Wired equipment and this page still work; network sensors and relays do not.'
  const isListed = now.problems.some(({ code }) => code === 'broker')
  setText(find('#banner'), now.broker === false && !isListed ? noBroker : '')
  problems.update(now)
  absences.update(now)
  setText(find('#clock'), dayAndTime(wall(now.time)))
  const source = now.outdoors_source === 'forecast' ? ' (forecast)' : ''
  setText(find('#outdoors'), now.outdoors === null ? '' : `${degrees(now.outdoors)} outside${source}`)
  const credit = find('#credit')
  credit.toggleAttribute('hidden', !now.forecast)
  setText(credit, now.forecast?.credit ?? '')
  if (now.forecast) credit.setAttribute('href', now.forecast.link)
  setText(find('#version'), `Hearth ${now.version}`)
  draw()
}

function lost() {
  document.body.classList.add('lost')
  const stale = house ? ` This is the house as it was on ${dayAndTime(wall(house.time))}.` : ''
  setText(find('#banner'), `Hearth is not answering.${stale} Trying again…`)
}

window.addEventListener('hashchange', ({ oldURL }) => {
  draw()
  // Coming back to the house, carry on from the link that was followed.
  const left = new URL(oldURL).hash
  const link = [...find('main').querySelectorAll('a')].find((link) => link.hash === left && !link.matches('.back'))
  if (link) link.scrollIntoView({ block: 'center' })
  else window.scrollTo(0, 0)
  const start = link ?? document.querySelector('h1')
  start?.focus({ preventScroll: true })
})

follow(heard, lost)
