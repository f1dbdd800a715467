// A thermometer, a contact, a plug and a unit with two gangs, as `hearth scan` prints them.

/** @import {TestContext} from 'node:test' */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { BASICS } from './devices.mjs'
import { eventually, startSite } from './programs.mjs'

const ROOMS = `
[room_defaults]
sensor = "thermometer"
window_delay = "1s"
[rooms.study]
heat = "plug"
windows = "window"
target = 20
[rooms.left]
heat = "two-gangs-l1"
target = 18
[rooms.right]
heat = "two-gangs-l2"
target = 16
`
const RELAYS = /** @type {const} */ ([['plug', 1], ['two gangs', 1], ['two gangs', 2]])

/** A house at 23 °C with its window shut. @param {TestContext} t @param {{lastSeen?: string}} options */
async function startHouse(t, { lastSeen } = {}) {
  const site = await startSite(t, BASICS, lastSeen)
  const { bridge, hearth } = site
  const devices = (await hearth.scan()).replace(/^\[relays\..*$/gm, `$&\nmin_on = "0s"\nmin_off = "0s"`)
  /** The commands that each relay has heard, without repeats. */
  const switchings = () =>
    RELAYS.map(([device, endpoint]) => {
      const frames = bridge.frames.filter((it) => it.device === device && it.endpoint === endpoint && it.cluster === 'genOnOff')
      return frames.map((it) => it.command).filter((it, index, all) => it !== all[index - 1]).join(' ')
    })
  /** Waits until the plug and the two gangs have heard exactly this. @param {string[]} wanted */
  const switched = (...wanted) => eventually(() => assert.deepEqual(switchings(), wanted))
  await hearth.start(devices + ROOMS)
  bridge.measure('thermometer', 23)
  bridge.play('window', { zone: 0 })
  await hearth.shows('study', { temperature: 23, alarms: [] })
  await switched('off', 'off', 'off')
  return { ...site, switched }
}

test('each relay hears its own room, a window pauses its own, and all go off at exit', async (t) => {
  const { bridge, hearth, switched } = await startHouse(t)
  bridge.play('thermometer', { cluster: 'msRelativeHumidity', values: { measuredValue: 4600 } })
  bridge.measure('thermometer', 19.25)
  await hearth.shows('study', { temperature: 19.25, humidity: 46, action: 'heating' })
  await switched('off on', 'off', 'off')
  bridge.measure('thermometer', 17)
  await switched('off on', 'off on', 'off')
  bridge.measure('thermometer', 15)
  await switched('off on', 'off on', 'off on')
  bridge.play('window', { zone: 1 })
  await switched('off on off', 'off on', 'off on')
  assert.match(await hearth.command('status', 'study'), /window/)
  bridge.play('window', { zone: 0 })
  await switched('off on off on', 'off on', 'off on')
  await hearth.stop()
  await switched('off on off on off', 'off on off', 'off on off')
})

test('a gang that is switched on by hand is switched off again, and its neighbour is left on', async (t) => {
  const { bridge, switched } = await startHouse(t)
  bridge.measure('thermometer', 17)
  await switched('off on', 'off on', 'off')
  const from = bridge.frames.length
  bridge.play('two gangs', { cluster: 'genOnOff', endpoint: 2, values: { onOff: 1 } })
  await eventually(() => assert.ok(bridge.frames.slice(from).some((it) => it.endpoint === 2 && it.command === 'off')))
  await switched('off on', 'off on', 'off')
})

test('a flat battery is a problem with the name of its device', async (t) => {
  const { broker, bridge } = await startHouse(t)
  bridge.play('window', { zone: 0b1000 })
  const subjects = () => broker.latest('hearth/problems').map((/** @type {any} */ it) => it.subject)
  await eventually(() => assert.deepEqual(subjects(), ['contacts.window']))
})

for (const lastSeen of ['disable', 'ISO_8601']) {
  test(`a restart of the bridge keeps readings and windows, with last_seen ${lastSeen}`, async (t) => {
    const { broker, bridge, hearth, switched } = await startHouse(t, { lastSeen })
    bridge.measure('thermometer', 17)
    await switched('off on', 'off on', 'off')
    bridge.play('window', { zone: 1 })
    await switched('off on off', 'off on', 'off')
    await bridge.stop()
    await broker.carries('zigbee2mqtt/bridge/state', { state: 'offline' })
    await hearth.shows('left', { temperature: 17, alarms: ['relay_fault'] })
    await hearth.command('set', 'right', '22')
    await bridge.start()
    await hearth.shows('left', { temperature: 17, action: 'heating', alarms: [] })
    await hearth.shows('study', { temperature: 17, action: 'idle', alarms: [] })
    await switched('off on off', 'off on', 'off on')
    bridge.play('window', { zone: 0 })
    bridge.measure('thermometer', 19)
    await switched('off on off on', 'off on off', 'off on')
  })
}

test('after a restart of the broker, relays hear what was decided meanwhile', async (t) => {
  const { broker, bridge, hearth, switched } = await startHouse(t)
  bridge.measure('thermometer', 17)
  await switched('off on', 'off on', 'off')
  await broker.stop()
  await hearth.command('set', 'left', 'off')
  await hearth.command('set', 'right', '22')
  await broker.start()
  await switched('off on', 'off on off', 'off on')
  await hearth.shows('study', { temperature: 17, action: 'heating', alarms: [] })
  bridge.play('window', { zone: 1 })
  await switched('off on off', 'off on off', 'off on')
  bridge.measure('thermometer', 23)
  await switched('off on off', 'off on off', 'off on off')
})

test('`relays-off` reaches the relays of a daemon that was killed', async (t) => {
  const { bridge, hearth, switched } = await startHouse(t)
  bridge.measure('thermometer', 15)
  await switched('off on', 'off on', 'off on')
  await hearth.stop('SIGKILL')
  await hearth.command('relays-off', '--state', hearth.state)
  await switched('off on off', 'off on off', 'off on off')
})
