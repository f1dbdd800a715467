// A room for each make of valve, with the devices as `hearth scan` prints them.

/** @import {TestContext} from 'node:test' */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { BASICS, VALVES } from './devices.mjs'
import { DIALECTS } from './dialects.mjs'
import { eventually, startSite } from './programs.mjs'

const MAKES = Object.keys(DIALECTS)
const TARGET = 20
/** What every valve's own sensor reads, as its radiator warms it. */
const READING = 23

/** A house at 22 °C whose valves have shut. @param {TestContext} t @param {string} more top-level keys, and tables */
async function startHouse(t, more = '') {
  const site = await startSite(t, { ...BASICS, ...VALVES })
  const { bridge, hearth } = site
  /** The last of each value that has reached a valve. @type {(make: string) => Record<string, any>} */
  const held = (make) => Object.assign({}, ...bridge.frames.filter((it) => it.device === `${make} valve`).map((it) => it.values))
  const setpoint = (/** @type {string} */ make) => held(make)[DIALECTS[make].setpoint] / DIALECTS[make].perDegree
  /** Waits until no valve's setpoint fails `isRight`. @param {(celsius: number) => boolean} isRight */
  const setpointsAre = (isRight, makes = MAKES) =>
    eventually(() => assert.deepEqual(makes.filter((it) => !isRight(setpoint(it))).map((it) => `${it} has ${setpoint(it)}`), []))
  let hundredths = 0
  /** Makes the rooms' thermometer report, and waits until Hearth has heard it. @param {number} celsius */
  const feel = (celsius) => {
    hundredths = Math.round(celsius * 100)
    bridge.measure('thermometer', celsius)
    return hearth.shows(MAKES[0], { temperature: hundredths / 100 })
  }
  /** Waits until Hearth has heard all that was played so far. An unchanged reading could pass for a cached one. */
  const caughtUp = () => feel((hundredths + 1) / 100)
  /** Waits for setpoints that open or shut the valves, and then has them move. @param {boolean} isOpen */
  const move = async (isOpen, makes = MAKES) => {
    await setpointsAre((it) => (isOpen ? it >= READING + 2 : it <= TARGET - 2), makes)
    for (const make of makes) for (const act of DIALECTS[make].position(isOpen)) bridge.play(`${make} valve`, act)
    await caughtUp()
  }

  for (const make of MAKES) for (const act of DIALECTS[make].powerUp ?? []) bridge.play(`${make} valve`, act)
  // The bridge reads an Aqara's temperature back when its sensor is chosen.
  bridge.play('aqara valve', DIALECTS.aqara.reading(READING - 1))
  const devices = (await hearth.scan()).replace('[relays.plug]', '$&\nmin_on = "0s"\nmin_off = "0s"')
  const rooms = MAKES.map((it) => `[rooms.${it}]\nthermostats = "${it}-valve"\nsensor = "thermometer"\ntarget = ${TARGET}\n`)
  await hearth.start([more, devices, ...rooms].join('\n'))
  for (const make of MAKES) bridge.play(`${make} valve`, DIALECTS[make].reading(READING))
  for (const make of MAKES) await site.broker.carries(`zigbee2mqtt/${make} valve`, { local_temperature: READING })
  await feel(22)
  await move(false)
  return { ...site, held, setpoint, setpointsAre, move, feel, caughtUp }
}

test('every valve opens and shuts for its room, and is left at the target', async (t) => {
  const { broker, bridge, hearth, held, setpointsAre, move, feel } = await startHouse(t)
  await feel(17)
  await move(true)
  assert.equal(held('sonoff').valveOpeningDegree, 100)
  for (const make of MAKES) await hearth.shows(make, { target: TARGET, action: 'heating', alarms: [] })
  await feel(21)
  await move(false)
  for (const make of MAKES) await hearth.shows(make, { target: TARGET, action: 'idle', alarms: [] })
  assert.deepEqual(broker.latest('hearth/problems'), [])
  await hearth.stop()
  await setpointsAre((it) => it === TARGET)
  assert.equal(held('sonoff').valveOpeningDegree, 100)
  assert.doesNotMatch(bridge.log, /Publish 'set'|No converter|Invalid message/)
})

test('every valve is taken off its schedule', async (t) => {
  const { held } = await startHouse(t)
  const manual = (/** @type {string} */ make) => Object.keys(DIALECTS[make].manual).map((key) => [key, held(make)[key]])
  const wanted = Object.fromEntries(MAKES.map((it) => [it, DIALECTS[it].manual]))
  await eventually(() => assert.deepEqual(Object.fromEntries(MAKES.map((it) => [it, Object.fromEntries(manual(it))])), wanted))
})

test('a turn of a knob moves the target of its room by as much', async (t) => {
  const { broker, bridge, hearth, setpoint, caughtUp } = await startHouse(t)
  for (const make of MAKES) {
    const field = DIALECTS[make].setpoint.startsWith('dp') ? 'current_heating_setpoint' : 'occupied_heating_setpoint'
    await broker.carries(`zigbee2mqtt/${make} valve`, { [field]: setpoint(make) })
    await caughtUp()
    await hearth.shows(make, { target: TARGET })
    for (const act of DIALECTS[make].knob(setpoint(make) + 1)) bridge.play(`${make} valve`, act)
    await hearth.shows(make, { target: TARGET + 1 })
  }
})

test('a boiler on a plug runs only while a valve is open', async (t) => {
  const { bridge, hearth, setpointsAre, move, caughtUp } = await startHouse(t, 'room_defaults.plant = "boiler"\nplants.boiler = { heat = "plug", valve_time = "0s", overrun = "0s" }')
  const commands = () => bridge.frames.filter((it) => it.device === 'plug').map((it) => it.command)
  for (const make of MAKES) {
    const from = commands().length
    await hearth.command('set', make, '25')
    if (DIALECTS[make].position(true).length > 0) {
      await setpointsAre((it) => it > READING, [make])
      await caughtUp()
      await hearth.shows(make, { target: 25, action: 'idle' })
      assert.ok(!commands().slice(from).includes('on'), `the boiler fired before the ${make} valve had opened`)
    }
    await move(true, [make])
    await eventually(() => assert.equal(commands().at(-1), 'on', make))
    await hearth.command('set', make, String(TARGET))
    await eventually(() => assert.equal(commands().at(-1), 'off', make))
    await move(false, [make])
  }
})

test('after a restart of the bridge, valves hear what was decided meanwhile, and no target has moved', async (t) => {
  const { broker, bridge, hearth, move } = await startHouse(t)
  await bridge.stop()
  await broker.carries('zigbee2mqtt/bridge/state', { state: 'offline' })
  await hearth.command('set', 'all', '25')
  await bridge.start()
  await move(true)
  for (const make of MAKES) await hearth.shows(make, { target: 25, action: 'heating', alarms: [] })
})

test('after a restart of the broker, valves hear what was decided meanwhile, and no target has moved', async (t) => {
  const { broker, hearth, move } = await startHouse(t)
  await broker.stop()
  await hearth.command('set', 'all', '25')
  await broker.start()
  await move(true)
  for (const make of MAKES) await hearth.shows(make, { target: 25, action: 'heating', alarms: [] })
})

test('`relays-off` leaves the valves of a daemon that was killed at the target', async (t) => {
  const { hearth, setpointsAre, move, feel } = await startHouse(t)
  await feel(17)
  await move(true)
  await hearth.stop('SIGKILL')
  await hearth.command('relays-off', '--state', hearth.state)
  await setpointsAre((it) => it === TARGET)
})
