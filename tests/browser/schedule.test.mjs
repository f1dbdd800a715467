/** @import {TestContext} from 'node:test' */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { api, room, startHouse } from './rig.mjs'
import { PHONE, boxOf, buttonOf, cardOf, fitsItsWidth, openTab, swipe } from './tab.mjs'

const KEYS = 'schedule = "day"\npresets = { eco = 17 }'
const HOUSE = `[schedules]
day = [{ at = "06:00", target = 21.5 }, { at = "06:20", target = 19 }, { at = "22:00", preset = "eco" }]
${room('hall', KEYS)}${room('shed')}${room('study', KEYS)}`
const FILES = ['06:00 21.5', '06:20 19', '22:00 eco']

/**
 * @param {TestContext} t
 * @param {string} hash
 */
async function phoneOn(t, hash) {
  const { url } = await startHouse(t, HOUSE)
  /** @param {string} day */
  async function stepsOn(day) {
    /** @type {{steps: {day: string, at: string, target: number, preset: string | null}[]}} */
    const { steps } = await api(url, 'rooms/study/schedule')
    return steps.filter((step) => step.day === day).map(({ at, target, preset }) => `${at} ${preset ?? target}`)
  }
  return { ...(await openTab(t, url + hash, PHONE)), stepsOn }
}

test('a short block of the schedule shows its temperature', async (t) => {
  const { page, errors } = await phoneOn(t, '#/rooms/hall')
  const block = page.getByRole('listitem', { name: 'From 06:00: 21.5°' }).first()
  await block.waitFor()
  const [outer, inner] = [await boxOf(block), await boxOf(block.getByText('21.5°'))]
  assert.ok(inner.width > 20 && inner.x >= outer.x && inner.x + inner.width <= outer.x + outer.width)
  assert.ok(await fitsItsWidth(page))
  assert.deepEqual(errors, [])
})

test('steps are moved by touch, added, removed and copied, for every room that shares them, and can be put back', async (t) => {
  const { page, stepsOn, errors } = await phoneOn(t, '#/')
  const status = page.getByRole('status')
  await cardOf(page, 'Hall').getByRole('link', { name: 'Schedule' }).click()
  await page.getByText('Shared with Study. A change applies there too.').waitFor()
  await buttonOf(page, 'Saturday').click()

  const handle = page.locator('.handle', { hasText: '22:00' })
  const { width } = await boxOf(page.locator('.timeline ol'))
  await swipe(page, handle, -4, -60)
  assert.equal(await status.innerText(), 'No changes')
  await swipe(page, handle, -width / 4, 0)
  await buttonOf(page, 'Remove the step at 06:20').click()
  await page.getByLabel('Time of the step at 06:00').fill('08:10')
  await buttonOf(page, 'Add a step').click()
  await page.getByLabel('Setting of the step at 20:00').selectOption('Temperature')
  await buttonOf(page, 'Raise the target of the step at 20:00').click()
  await buttonOf(page, 'Weekend').click()
  assert.ok(await fitsItsWidth(page))
  assert.deepEqual(await stepsOn('sat'), FILES)

  await buttonOf(page, 'Save').click()
  await status.getByText('Saved', { exact: true }).waitFor()
  const edited = ['08:10 21.5', '16:00 eco', '20:00 20.5']
  assert.deepEqual([await stepsOn('fri'), await stepsOn('sat'), await stepsOn('sun')], [FILES, edited, edited])

  await page.getByText('Go back to how it was set up').click()
  await buttonOf(page, 'Use the house file’s schedule').click()
  await page.getByLabel('Time of the step at 06:20').waitFor()
  assert.deepEqual(await stepsOn('sun'), FILES)
  assert.deepEqual(errors, [])
})

test('an edit outlasts a look at another view, and two steps at one time are not saved', async (t) => {
  const { page, link, errors } = await phoneOn(t, '#/rooms/hall/schedule')
  const clash = page.getByRole('status').getByText('Monday has two steps at 06:00.')
  await buttonOf(page, 'Monday').click()
  await page.getByLabel('Time of the step at 06:20').fill('06:00')
  await clash.waitFor()
  await buttonOf(page, 'Save').dispatchEvent('click')
  await page.getByRole('link', { name: 'Hall' }).click()
  await page.getByRole('link', { name: 'Edit the schedule' }).click()
  await clash.waitFor()
  await buttonOf(page, 'Discard').click()
  await page.getByRole('status').getByText('No changes').waitFor()
  assert.deepEqual([link.commands, errors], [[], []])
})

test('a room with no schedule says that the page cannot give it one', async (t) => {
  const { page, errors } = await phoneOn(t, '#/rooms/shed')
  await page.getByText('this page cannot give it one').waitFor()
  assert.equal(await page.getByRole('link', { name: 'Edit the schedule' }).count(), 0)
  assert.deepEqual(errors, [])
})
