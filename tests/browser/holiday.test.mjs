import assert from 'node:assert/strict'
import { test } from 'node:test'
import { api, room, roomsHave, startHouse } from './rig.mjs'
import { PHONE, buttonOf, cardOf, fitsItsWidth, openTab } from './tab.mjs'

const HOUSE = `timezone = "Asia/Tokyo"\n${room('hall')}\n${room('nursery', 'min_target = 16')}`

/** @param {number} days */
const dateIn = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10)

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
  await page.getByLabel('Leaving, day').fill(dateIn(30))
  await page.getByLabel('Coming back, day').fill(dateIn(31))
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
  await buttonOf(banner, 'End holiday').click()
  await roomsHave(url, 'target', [20, 20])
  assert.deepEqual(errors, [])
})
