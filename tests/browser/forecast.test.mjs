import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, room, startHouse } from './rig.mjs'
import { PHONE, openTab } from './tab.mjs'

test('an outdoor temperature from the forecast says so, and the service has its credit', async (t) => {
  const house = await startHouse(t, `${room('hall')}\n[forecast]\nformat = "open-meteo"\ntopic = "weather"`)
  const { page, errors } = await openTab(t, house.url, PHONE)
  const credit = page.getByRole('link', { name: 'Weather data by Open-Meteo.com' })
  assert.equal(await credit.getAttribute('href'), 'https://open-meteo.com/')
  const now = Math.round(Date.now() / 1000)
  await eventually(async () => {
    house.publish('weather', JSON.stringify({ hourly: { time: [now - 3600, now + 7200], temperature_2m: [4, 4] } }))
    assert.match(await page.locator('#outdoors').innerText(), /^4.* outside \(forecast\)$/)
  })
  assert.deepEqual(errors, [])
})
