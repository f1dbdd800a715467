import assert from 'node:assert/strict'
import { test } from 'node:test'
import { api, eventually, room, startHouse } from './rig.mjs'
import { PHONE, boxOf, fitsItsWidth, openTab } from './tab.mjs'

const HOUR = 3_600_000
const TANK = `tariff = { currency = "GBP", format = "evcc", topic = "prices" }
sensors.top = { type = "mqtt", topic = "water/top", unit = "C" }
sensors.bottom = { type = "mqtt", topic = "water/bottom", unit = "C" }
relays.immersion = { type = "mqtt", topic = "immersion", power = 3000 }
tanks.water = { sensor = ["top", "bottom"], heat = "immersion" }
`

test('a tank is no room, and shows its water and its plan against the prices', async (t) => {
  const { url, publish } = await startHouse(t, `timezone = "UTC"\n${TANK}${room('hall')}`)
  const start = Math.floor(Date.now() / HOUR) * HOUR
  const slots = Array.from({ length: 24 }, (_, hour) => [start + hour * HOUR, start + (hour + 1) * HOUR, hour === 2 || hour === 3 ? 0.02 : 0.3])
  await eventually(async () => {
    publish('prices', JSON.stringify(slots))
    publish('water/top', '58')
    publish('water/bottom', '52')
    const [, tank] = (await api(url, 'house')).rooms
    assert.ok(tank.heats.length > 0)
  })

  const { page, errors } = await openTab(t, url, PHONE)
  await page.getByText('1 room, 1 tank').waitFor()
  await page.getByRole('article', { name: 'Water' }).getByText('At the top').waitFor()
  await page.getByRole('link', { name: 'Water', exact: true }).click()
  const water = page.getByRole('region', { name: 'The water' })
  for (const text of ['58.0°', '52.0°', 'None measured', 'Plans to heat']) await water.getByText(text).waitFor()
  assert.equal(await page.getByText('What it has learned').count(), 0)

  const prices = page.getByRole('region', { name: 'Prices' })
  await prices.getByText('Shaded: when Water plans to heat.').waitFor()
  const [run, all] = [await boxOf(prices.locator('.planned').last()), await boxOf(prices.locator('.price').first())]
  assert.ok(run.x > all.x && run.x < all.x + all.width / 5)
  assert.ok(await fitsItsWidth(page))
  assert.deepEqual(errors, [])
})
