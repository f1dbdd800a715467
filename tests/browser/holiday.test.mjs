/** @import {TestContext} from 'node:test' */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { api, eventually, room, roomsHave, startHouse } from './rig.mjs'
import { PHONE, boxOf, buttonOf, cardOf, fitsItsWidth, openTab } from './tab.mjs'

const HOUSE = `timezone = "Asia/Tokyo"\n${room('hall')}\n${room('nursery', 'min_target = 16')}`

/** @param {number} days */
const dateIn = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10)

/**
 * A phone, on a house whose hall and study have presets.
 * @param {TestContext} t
 */
async function phoneWithAway(t) {
  const presets = 'presets = { eco = 18, away = 14 }'
  const { url } = await startHouse(t, `timezone = "UTC"\n${room('hall', presets)}\n${room('shed')}\n${room('study', presets)}`)
  const tab = await openTab(t, url, PHONE)
  const banner = (/** @type {string} */ name) => tab.page.getByRole('region', { name })
  async function goAway() {
    await buttonOf(tab.page.getByRole('group', { name: 'Every room' }), 'Away').click()
    await banner('The house is away').waitFor()
  }
  /**
   * The ends of each room's presets.
   * @param {(string | null)[][]} expected
   */
  const presetsEnd = (...expected) =>
    eventually(async () => {
      /** @type {{rooms: {holds: {kind: string, until: string | null}[]}[]}} */
      const { rooms } = await api(url, 'house')
      assert.deepEqual(rooms.map(({ holds }) => holds.filter(({ kind }) => kind === 'preset').map(({ until }) => until)), expected)
    })
  return { ...tab, url, banner, goAway, presetsEnd, openForm: () => tab.page.getByRole('link', { name: 'Holiday', exact: true }).click() }
}

/** @param {number} days */
const morningIn = (days) => `${dateIn(days)}T08:00:00+00:00`

/** @type {(from: number, until: number) => unknown} */
const holidayIn = (from, until) => ({ holiday: { from: morningIn(from), until: morningIn(until), target: 10 } })

test('a holiday is planned on the house’s clock with a head start, changed, and cancelled', async (t) => {
  const { url } = await startHouse(t, HOUSE)
  const { page, errors } = await openTab(t, url, PHONE)
  const planned = async () => (await api(url, 'house')).rooms[0].planned.map((/** @type {any} */ { from, until, sets }) => [from, until, sets.target])
  const banner = page.getByRole('region', { name: 'Holiday planned' })
  const [leaving, back] = [dateIn(10), dateIn(17)]

  await page.getByRole('link', { name: 'Holiday' }).click()
  await buttonOf(page, 'Later').click()
  await page.getByLabel('Leaving, day').fill(leaving)
  await page.getByLabel('Coming back, day').fill(dateIn(9))
  await page.getByText('You would come back before you leave.').waitFor()
  await page.getByLabel('Coming back, day').fill(back)
  await page.getByLabel('Coming back, time').fill('19:30')
  await buttonOf(page, 'Lower the target').click()
  assert.ok(await fitsItsWidth(page))
  await buttonOf(page, 'Plan the holiday').click()
  await banner.getByText(/From .* 08:00 until .* 16:30/).waitFor()
  assert.deepEqual(await planned(), [[`${leaving}T08:00:00+09:00`, `${back}T16:30:00+09:00`, 11.5]])
  await roomsHave(url, 'target', [20, 20])

  await banner.getByRole('link', { name: 'Change' }).click()
  assert.equal(await page.getByLabel('Holiday ends, time').inputValue(), '16:30')
  assert.equal(await page.getByText(/Coming back|Start warming/).count(), 0)
  await page.getByLabel('Leaving, day').fill(dateIn(30))
  await page.getByLabel('Holiday ends, day').fill(dateIn(31))
  await buttonOf(page, 'Save the holiday').click()
  await cardOf(page, 'Hall').waitFor()
  assert.deepEqual(await planned(), [[`${dateIn(30)}T08:00:00+09:00`, `${dateIn(31)}T16:30:00+09:00`, 11.5]])

  await page.reload()
  await buttonOf(banner, 'Cancel holiday').click()
  await banner.waitFor({ state: 'hidden' })
  assert.deepEqual(await planned(), [])
  assert.deepEqual(errors, [])
})

test('a holiday that starts now turns every room down as far as it goes, and one room can leave it', async (t) => {
  const { url } = await startHouse(t, HOUSE)
  const { page, errors } = await openTab(t, `${url}#/holiday`, PHONE)
  const banner = page.getByRole('region', { name: 'On holiday' })
  await buttonOf(page, 'Start the holiday').click()
  await roomsHave(url, 'target', [12, 16])
  await buttonOf(cardOf(page, 'Nursery'), 'End Holiday: 16°').click()
  await banner.getByText('Not in Nursery.').waitFor()
  await roomsHave(url, 'target', [12, 20])

  await banner.getByRole('link', { name: 'Change' }).click()
  await page.getByText(/The holiday goes on for .* Not in Nursery\./).waitFor()
  await buttonOf(page, 'Lower the target').click()
  await buttonOf(page, 'Save the holiday').click()
  await cardOf(page, 'Hall').waitFor()
  await roomsHave(url, 'target', [11.5, 20])
  await buttonOf(banner, 'End holiday').click()
  await roomsHave(url, 'target', [20, 20])
  assert.deepEqual(errors, [])
})

test('a holiday that starts now takes the place of Away, so the house is warm when it ends', async (t) => {
  const { page, url, banner, goAway, openForm, presetsEnd, errors } = await phoneWithAway(t)
  await goAway()
  await openForm()
  await page.getByText('It takes the place of Away. The rooms go back to their usual settings').waitFor()
  await buttonOf(page, 'Start the holiday').click()
  await presetsEnd([], [], [])
  assert.deepEqual((await api(url, 'house')).rooms.map((/** @type {any} */ { next }) => next.target), [20, 20, 20])
  await buttonOf(banner('On holiday'), 'End holiday').click()
  await roomsHave(url, 'target', [20, 20, 20])

  await goAway()
  await api(url, 'set', { holiday: { until: morningIn(5), target: 10 } })
  await banner('On holiday').getByText('Afterwards, still set in Hall and Study: Away.').waitFor()
  await buttonOf(banner('On holiday'), 'End holiday').click()
  await roomsHave(url, 'target', [20, 20, 20])
  assert.deepEqual(errors, [])
})

test('Away ends when a planned holiday starts, whichever is set first, and moves with it', async (t) => {
  const { page, url, banner, goAway, openForm, presetsEnd, errors } = await phoneWithAway(t)
  const awayEndsIn = (/** @type {number} */ days) => presetsEnd([morningIn(days)], [], [morningIn(days)])
  await goAway()
  await openForm()
  await buttonOf(page, 'Later').click()
  await page.getByLabel('Leaving, day').fill(dateIn(3))
  await buttonOf(page, 'Plan the holiday').click()
  await awayEndsIn(3)
  for (const days of [5, 2]) {
    await page.reload()
    await banner('Holiday planned').getByRole('link', { name: 'Change' }).click()
    await page.getByLabel('Leaving, day').fill(dateIn(days))
    await buttonOf(page, 'Save the holiday').click()
    await awayEndsIn(days)
  }
  await roomsHave(url, 'target', [14, 20, 14])

  await page.reload()
  await buttonOf(banner('The house is away'), 'We’re home').click()
  await presetsEnd([], [], [])
  await buttonOf(cardOf(page, 'Hall'), 'Away').click()
  await presetsEnd([morningIn(2)], [], [])
  await goAway()
  await awayEndsIn(2)
  assert.deepEqual(errors, [])
})

test('the form and the banner name the rooms that will not go back to their usual settings', async (t) => {
  const { page, url, banner, openForm, presetsEnd, errors } = await phoneWithAway(t)
  const warning = 'Afterwards, still set in Hall: Eco. Afterwards, still set in Shed: Off. Afterwards, still set in Study: Away.'
  await api(url, 'rooms/hall/set', { preset: 'eco' })
  await api(url, 'rooms/hall/set', { target: 23, for: '1h' })
  await api(url, 'rooms/shed/set', { mode: 'off' })
  await api(url, 'rooms/study/set', { preset: 'away' })
  await openForm()
  await page.getByText(warning).waitFor()
  assert.equal(await page.getByText('usual settings').count(), 0)
  await buttonOf(page, 'Start the holiday').click()
  await banner('On holiday').getByText(warning).waitFor()
  await presetsEnd([null], [], [null])
  assert.ok(await fitsItsWidth(page))
  assert.deepEqual(errors, [])
})

test('the form gives the years and the length, and warns of the holidays that it overlaps', async (t) => {
  const { page, url, openForm, errors } = await phoneWithAway(t)
  await api(url, 'set', holidayIn(-1, 4))
  await api(url, 'set', holidayIn(10, 17))
  await openForm()
  await buttonOf(page, 'Later').click()
  await page.getByLabel('Leaving, day').fill(dateIn(5))
  await page.getByLabel('Coming back, day').fill(dateIn(370))
  await page.getByLabel('Coming back, time').fill('11:00')
  const year = (/** @type {number} */ days) => dateIn(days).slice(0, 4)
  await page.getByText(new RegExp(`starts on .* ${year(5)} at 08:00 and lasts 365 days.* ${year(370)} at 08:00`)).waitFor()
  await page.getByText(new RegExp(`^This deletes the holiday planned from .* ${year(10)} at 08:00 to .* ${year(17)} at 08:00\\.$`)).waitFor()
  await page.getByLabel('Coming back, day').fill(dateIn(10))
  await page.getByText('This deletes').waitFor({ state: 'hidden' })
  await page.getByLabel('Leaving, day').fill(dateIn(2))
  await page.getByText('This cuts short the present holiday').waitFor()
  await buttonOf(page, 'Now').click()
  await page.getByText('This replaces the present holiday').waitFor()
  assert.deepEqual(errors, [])
})

test('a message leaves the tabs clear and goes with its view, but one from the holiday form is seen', async (t) => {
  const { page, url, goAway, openForm, errors } = await phoneWithAway(t)
  const message = page.getByRole('alert').getByText('did not follow')
  await goAway()
  await page.evaluate(() => window.scrollTo(0, 0))
  const tabs = await boxOf(page.getByRole('navigation', { name: 'Views' }))
  assert.ok((await boxOf(page.locator('.toast'))).y > tabs.y + tabs.height)
  await openForm()
  await message.waitFor({ state: 'hidden' })

  for (let days = 20; days < 28; days++) await api(url, 'rooms/shed/set', holidayIn(days, days + 1))
  await buttonOf(page, 'Start the holiday').click()
  await cardOf(page, 'Hall').waitFor()
  await message.getByText('8 holidays are planned already').waitFor()
  assert.deepEqual(errors, [])
})
