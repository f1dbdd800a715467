/** @import {TestContext} from 'node:test' */
/** @import {Locator} from 'playwright-core' */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { api, eventually, room, roomsHave, schedule, startHouse } from './rig.mjs'
import { PHONE, buttonOf, cardOf, doubleTap, fitsItsWidth, openTab } from './tab.mjs'

const PRESETS = 'presets = { comfort = 22, eco = 18, away = 12 }'
const SCHEDULED = `schedule = "day"\n${PRESETS}`
const COOLED = 'cool = "aircon"\nmode = "off"\ntarget_low = 21\ntarget_high = 24\n[relays.aircon]\ntype = "mqtt"\ntopic = "aircon"'

/**
 * A phone, on a house whose first room is the hall.
 * @param {TestContext} t
 * @param {string[]} rooms
 */
async function phoneOn(t, ...rooms) {
  const { step, table } = schedule('day')
  const { url } = await startHouse(t, table + rooms.join('\n'))
  const tab = await openTab(t, url, PHONE)
  const targetsAre = (/** @type {number[]} */ ...expected) => roomsHave(url, 'target', expected)
  const holds = async () => (await api(url, 'house')).rooms[0].holds
  return { ...tab, url, step, hall: cardOf(tab.page, 'Hall'), targetsAre, holds }
}

/** @type {(card: Locator, text: string) => Locator} */
const lineOf = (card, text) => card.getByRole('list', { name: 'Holds' }).getByRole('listitem').filter({ hasText: text })

/**
 * A tap straight after another hold's is ignored, so this taps until one counts.
 * @param {Locator} button
 */
async function tapAway(button) {
  await button.waitFor()
  await eventually(async () => assert.equal(await button.evaluateAll((all) => all.map((one) => /** @type {HTMLElement} */ (one).click()).length), 0))
}

test('ending a boost brings Away back, and a double tap neither ends nor doubles it', async (t) => {
  const { page, link, hall, targetsAre, errors } = await phoneOn(t, room('hall', SCHEDULED))
  await buttonOf(hall, 'Away').click()
  await doubleTap(buttonOf(hall, 'Boost to 14°'))
  await lineOf(hall, 'Boost: 14°').getByText(/Until .*\d\d:\d\d · set on this page/).waitFor()
  await lineOf(hall, 'Beneath it: Away').getByText('Until you end it').waitFor()
  await hall.getByText(/Next: Away, 12° from/).waitFor()
  await buttonOf(hall, 'Boosting').click()
  assert.ok(await fitsItsWidth(page))

  await doubleTap(buttonOf(hall, 'End Boost'))
  await targetsAre(12)
  await hall.getByText('The schedule is paused.').waitFor()
  assert.deepEqual(link.commands.map((command) => Object.keys(command).join()), ['preset', 'target,for', 'end'])
  await tapAway(buttonOf(hall, 'End Away'))
  await targetsAre(21)
  assert.deepEqual(errors, [])
})

test('Resume for every room goes back to the schedule, past a target that lay under Away', async (t) => {
  const { page, url, hall, targetsAre, errors } = await phoneOn(t, room('hall', SCHEDULED), room('study', SCHEDULED))
  const everyRoom = page.getByRole('group', { name: 'Every room' })
  await api(url, 'rooms/hall/set', { target: 23, by: 'Ada' })
  await lineOf(hall, 'Held at 23°').getByText('set by Ada').waitFor()
  await buttonOf(everyRoom, 'Away').click()
  await targetsAre(12, 12)
  await buttonOf(everyRoom, 'Resume').click()
  await targetsAre(21, 21)
  assert.deepEqual(errors, [])
})

test('Away for every room names the rooms that cannot follow, and shows until the family is home', async (t) => {
  const { page, url, targetsAre, errors } = await phoneOn(t, room('hall', SCHEDULED), room('shed'), room('study', SCHEDULED))
  const [everyRoom, banner] = [page.getByRole('group', { name: 'Every room' }), page.getByRole('region', { name: 'The house is away' })]
  await buttonOf(everyRoom, 'Away').click()
  await page.getByRole('alert').getByText('Shed did not follow').waitFor()
  await page.reload()
  await banner.getByText('Not in Shed.').waitFor()
  await buttonOf(banner, 'We’re home').click()
  await targetsAre(21, 20, 21)
  await banner.waitFor({ state: 'hidden' })

  await buttonOf(everyRoom, 'Away').click()
  await banner.waitFor()
  await buttonOf(everyRoom, 'Comfort').click()
  await banner.waitFor({ state: 'hidden' })
  await eventually(async () => assert.equal((await api(url, 'house')).rooms[2].next?.target, 17))
  assert.deepEqual(errors, [])
})

test('a preset or + lasts until the next step and says so, unless it is kept', async (t) => {
  const { hall, step, holds, targetsAre, errors } = await phoneOn(t, room('hall', SCHEDULED))
  const untilStep = new RegExp(`Until .*${step} · set on this page`)
  await hall.getByText(new RegExp(`Following the schedule.\\s+Next: 17° from .*${step}`)).waitFor()
  await buttonOf(hall, 'Raise the target').click()
  await lineOf(hall, 'Held at 21.5°').getByText(untilStep).waitFor()
  await tapAway(buttonOf(hall, 'End Held at'))

  await buttonOf(hall, 'Away').click()
  await buttonOf(hall, 'Eco').click()
  await lineOf(hall, 'Eco').getByText(untilStep).waitFor()
  assert.equal((await holds()).length, 1)
  await tapAway(buttonOf(hall, 'Keep Eco'))
  await lineOf(hall, 'Eco').getByText('Until you end it').waitFor()
  await targetsAre(18)
  assert.deepEqual(errors, [])
})

test('+ keeps the end of a boost, even before the boost is answered, and of a holiday', async (t) => {
  const { link, url, hall, holds, targetsAre, errors } = await phoneOn(t, room('hall', SCHEDULED))
  const release = link.stall()
  await buttonOf(hall, 'Boost to 23°').click()
  await buttonOf(hall, 'Raise the target').click()
  await hall.getByText('23.5°', { exact: true }).waitFor()
  release()
  await targetsAre(23.5)
  const [boost, ...others] = await holds()
  assert.deepEqual([boost.kind, others], ['boost', []])
  assert.ok(Date.parse(boost.until) <= Date.now() + 3_600_000)
  await tapAway(buttonOf(hall, 'End Boost'))

  await api(url, 'set', { holiday: { until: new Date(Date.now() + 5 * 86_400_000).toISOString(), target: 10 } })
  await lineOf(hall, 'Holiday: 10°').waitFor()
  const [holiday] = await holds()
  await buttonOf(hall, 'Raise the target').click()
  await targetsAre(10.5)
  await hall.getByText(/Next: 10° from/).waitFor()
  assert.deepEqual((await holds()).at(-1), holiday)
  assert.deepEqual(errors, [])
})

test('with no schedule, + during Away spares the usual target', async (t) => {
  const { hall, targetsAre, errors } = await phoneOn(t, room('hall', `target = 19\n${PRESETS}`))
  await buttonOf(hall, 'Away').click()
  await buttonOf(hall, 'Raise the target').click()
  await targetsAre(12.5)
  await buttonOf(hall, 'End Away').click()
  await targetsAre(19)
  assert.deepEqual(errors, [])
})

test('+ moves the target beneath a shift, and the shift ends alone', async (t) => {
  const { url, hall, targetsAre, errors } = await phoneOn(t, room('hall'))
  await api(url, 'rooms/hall/set', { shift: -2, by: 'rule tariff' })
  await lineOf(hall, '2° less').getByText('set by rule tariff').waitFor()
  await buttonOf(hall, 'Raise the target').click()
  await targetsAre(18.5)
  await buttonOf(hall, 'End 2° less').click()
  await targetsAre(20.5)
  assert.deepEqual(errors, [])
})

test('a room that is off tells what will return, and Auto then + on a slow link keeps the range', async (t) => {
  const { link, url, hall, errors } = await phoneOn(t, room('hall', COOLED))
  assert.match(await hall.getByRole('group', { name: 'When on' }).innerText(), /Auto\s+21–24°/)
  const release = link.stall()
  await buttonOf(hall, 'Auto').click()
  await buttonOf(hall, 'Raise').first().click()
  await hall.getByText('21.5°', { exact: true }).waitFor()
  release()
  await roomsHave(url, 'target_low', [21.5])
  await roomsHave(url, 'target_high', [24])
  assert.deepEqual(errors, [])
})
