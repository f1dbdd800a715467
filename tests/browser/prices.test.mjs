import assert from 'node:assert/strict'
import { test } from 'node:test'
import { api, eventually, room, startHouse } from './rig.mjs'
import { PHONE, boxOf, buttonOf, fitsItsWidth, openTab } from './tab.mjs'

const HOUR = 3_600_000

test('the usage page shows the prices ahead, and the cost with what it leaves out', async (t) => {
  const { url, publish } = await startHouse(t, `timezone = "UTC"\ntariff = { currency = "GBP", format = "evcc", topic = "prices" }\n${room('hall')}`)
  const start = Math.floor(Date.now() / HOUR) * HOUR
  const values = [0.21, 0.21, 0.35, 0.489, 0.3, 0.22, 0.15, 0.08, -0.04, 0.05, 0.12, 0.24, 0.28, 0.2, 0.18, 0.17]
  const slots = values.map((value, hour) => [start + hour * HOUR, start + (hour + 1) * HOUR, value])
  await eventually(async () => {
    publish('prices', JSON.stringify(slots))
    assert.equal((await api(url, 'prices')).price, 0.21)
  })

  const { page, link, errors } = await openTab(t, url, PHONE)
  const days = [{ date: '2027-01-10', hours: 600, kwh: 1200, cost: 321.5, unpriced_kwh: 3 }, { date: '2027-01-11', hours: 2, kwh: 4, cost: 0.8 }]
  const meters = [{ subject: 'rooms.hall', name: 'Hall', total: { hours: 602, kwh: 1204, cost: 322.3 }, days }]
  link.answerWith('/api/usage', JSON.stringify({ today: '2027-01-11', currency: 'GBP', meters }))
  await page.getByRole('link', { name: 'Usage' }).click()

  const prices = page.getByRole('region', { name: 'Prices' })
  await prices.getByText('£0.21 a kWh now').waitFor()
  const clock = (/** @type {number} */ hour) => `(\\w+ )?${new Date(start + hour * HOUR).toISOString().slice(11, 16)}`
  await prices.getByText(new RegExp(`Lowest: -£0.04 from ${clock(8)}. Highest: £0.489 from ${clock(3)}.`)).waitFor()
  const [paid, earned] = [await boxOf(prices.locator('.price').first()), await boxOf(prices.locator('.negative'))]
  assert.ok(earned.y >= paid.y + paid.height - 1 && paid.height > 8 * earned.height && paid.width > 10 * earned.width)

  const figures = () => page.getByRole('row').filter({ hasText: 'Whole house' }).getByRole('cell').allInnerTexts()
  await eventually(async () => assert.deepEqual(await figures(), ['2.0', '4.0', '0.80']))
  assert.equal(await page.getByText('leaves out').count(), 0)
  await buttonOf(page, 'Month').click()
  await page.getByText('The cost leaves out 3.0 kWh').waitFor()
  assert.deepEqual(await figures(), ['602', '1,204', '322'])
  assert.ok(await fitsItsWidth(page))
  assert.deepEqual(errors, [])
})
