import assert from 'node:assert/strict'
import { test } from 'node:test'
import { api, eventually, room, startHouse } from './rig.mjs'
import { PHONE, buttonOf, cardOf, openTab } from './tab.mjs'

test('a room called küche has a page, and a broken address says that it leads nowhere', async (t) => {
  const { url } = await startHouse(t, room('küche'))
  const { page, errors } = await openTab(t, url, PHONE)
  await page.getByRole('link', { name: 'Küche' }).click()
  await page.getByRole('heading', { level: 1, name: 'Küche' }).waitFor()
  await page.getByText('This room follows no schedule').waitFor()
  await buttonOf(page, 'Raise the target').click()
  await eventually(async () => assert.equal((await api(url, 'house')).rooms[0].target, 20.5))
  await page.evaluate(() => (location.hash = '#/rooms/100%'))
  await page.getByRole('heading', { name: 'Not in this house' }).waitFor()
  assert.deepEqual(errors, [])
})

test('search minds no accent, apostrophe or order of words', async (t) => {
  const names = ['Küche', 'Zoë’s bedroom', "Tom's bedroom", 'Große Stube', 'A', 'B', 'C', 'D', 'E']
  const { url } = await startHouse(t, names.map((name, number) => room(`r${number}`, `name = "${name}"`)).join('\n'))
  const { page, errors } = await openTab(t, url, PHONE)
  for (const [query, found] of [['kuche', 0], ['KU\u0308CHE', 0], ["bedroom zoe's", 1], ['Tom’s', 2], ['toms ', 2], ['stube grosse', 3]]) {
    await page.getByRole('searchbox').fill(String(query))
    assert.deepEqual(await page.locator('.card:not([hidden]) h2').allTextContents(), [names[Number(found)]])
  }
  assert.deepEqual(errors, [])
})

test('the dial and the reason round alike', async (t) => {
  const house = await startHouse(t, room('hall'))
  const { page, errors } = await openTab(t, house.url, PHONE)
  const hall = cardOf(page, 'Hall')
  for (const [reading, shown] of [['17.25', '17.3'], ['17.149', '17.2'], ['16.95', '17']]) {
    await eventually(async () => {
      house.publish('hall/temperature', reading)
      assert.equal(await hall.locator('.temperature').innerText(), `${Number(shown).toFixed(1)}°`)
    })
    assert.equal(parseFloat(await hall.locator('.reason').innerText()), Number(shown))
  }
  assert.deepEqual(errors, [])
})

test('a plant’s page and its reasons use names, not ids', async (t) => {
  const relays = ['k1', 'k2', 'k3'].map((id) => `${id} = { type = "mqtt", topic = "${id}", min_off = "0s" }`).join('\n')
  const house = await startHouse(
    t,
    `[relays]\n${relays}\n[sensors]\nt1 = { type = "mqtt", topic = "t1", unit = "C" }\n[plants.gas_boiler]\nheat = "k1"\npump = "k2"
[rooms.z1]\nname = "Lounge"\nsensor = "t1"\nplant = "gas_boiler"\nvalve = "k3"`
  )
  const { page, errors } = await openTab(t, house.url, PHONE)
  await page.getByRole('link', { name: 'Gas boiler' }).click()
  await eventually(async () => {
    house.publish('t1', '15')
    assert.match(await page.getByRole('region', { name: 'Recent switchings' }).innerText(), /Valve of Lounge on/)
  })
  await page.getByRole('region', { name: 'Why' }).getByText('wanted in Lounge').waitFor()
  await page.getByRole('region', { name: 'Equipment' }).getByText('Pump', { exact: true }).waitFor()
  assert.doesNotMatch(await page.locator('main').innerText(), /z1|gas_boiler|Desires|Beliefs/i)
  assert.deepEqual(errors, [])
})

test('a rule’s trace shows what it did, and an old line has its day', async (t) => {
  const { url } = await startHouse(t, `${room('hall')}\n[agents.warm]\nfile = "warm.asl"`, { 'warm.asl': '!go. +!go <- set_target(hall, 22).' })
  const { page, link, errors } = await openTab(t, `${url}#/rules/warm`, PHONE)
  const trace = page.getByRole('region', { name: 'Live trace' })
  await trace.getByText('set_target').first().waitFor()

  const why = await api(url, 'rules/warm/why')
  link.answerWith('/api/rules/warm/why', JSON.stringify({ ...why, trace: [{ time: '2024-03-05T07:08:09+01:00', kind: 'print', text: 'long ago' }] }))
  await trace.getByText('5 Mar 2024 07:08:09').waitFor()
  assert.deepEqual(errors, [])
})

test('a new adaptive room does not claim to have learned', async (t) => {
  const house = await startHouse(t, room('hall', 'control = "adaptive"'))
  const { page, errors } = await openTab(t, `${house.url}#/rooms/hall`, PHONE)
  await eventually(async () => {
    house.publish('hall/temperature', '18')
    assert.notEqual((await api(house.url, 'house')).rooms[0].learned, null)
  })
  await page.locator('.temperature').getByText('18.0°').waitFor()
  const learned = await page.getByRole('region', { name: 'What it has learned' }).innerText()
  assert.match(learned, /has learned nothing yet/)
  assert.doesNotMatch(learned, /\d/)
  assert.deepEqual(errors, [])
})
