// The benchmark's workloads in JS-son.
// Usage: node peer.js version | WORKLOAD SIZE ROUNDS
const { Agent, Environment, Plan } = require('js-son-agent')
const { version } = require('js-son-agent/package.json')

const TOLERANCE = 0.5
/** @type {Record<string, number>} */
const POWER = { off: 0, heating: 0.4, cooling: -0.4 }
const DEPTH = 50

/**
 * The three-plan thermostat in a closed loop; the target moves every 100 readings.
 * @param {number} n
 */
function thermostat (n) {
  /** @param {{temperature: number, target: number, mode: string}} r */
  const reached = r => r.mode === 'heating' ? r.temperature >= r.target : r.temperature <= r.target
  const agent = new Agent({
    id: 'thermostat',
    beliefs: {},
    plans: [
      Plan(r => r.temperature < r.target - TOLERANCE && r.mode !== 'heating', () => 'heating'),
      Plan(r => r.temperature > r.target + TOLERANCE && r.mode !== 'cooling', () => 'cooling'),
      Plan(r => r.mode !== 'off' && reached(r), () => 'off')
    ]
  })
  let temperature = 15
  let mode = 'off'
  let switches = 0
  for (let i = 0; i < n; i++) {
    temperature = temperature + (10 - temperature) * 0.02 + POWER[mode]
    const target = Math.floor(i / 100) % 2 ? 17 : 21
    // JS-son runs every active plan; the first is the one that Hearth selects.
    const [action] = agent.next({ temperature: Math.floor(temperature * 10 + 0.5) / 10, target, mode })
    if (action) { mode = action; switches++ }
  }
  return switches
}

/**
 * JS-son has no sub-goals: this keeps a goal stack by hand, one cycle a goal.
 * @param {number} n
 */
function subgoals (n) {
  /** @type {number[]} */
  const stack = []
  let goals = 0
  const agent = new Agent({
    id: 'counter',
    beliefs: {},
    plans: [
      Plan(b => b.goal > 1, b => { goals++; stack.push(b.goal - 1) }),
      Plan(b => b.goal === 1, () => { goals++; stack.length = 0 })
    ]
  })
  for (let i = 0; i < n / DEPTH; i++) {
    stack.push(DEPTH)
    while (stack.length) agent.next({ goal: stack[stack.length - 1] })
  }
  return goals
}

/**
 * Two agents and the environment's own message passing: one round trip a tick.
 * @param {number} n
 */
function pingPong (n) {
  /** @type {(b: {messages: Record<string, number[]>}, from: string) => number[]} */
  const inbox = (b, from) => b.messages[from] || []
  /** @type {(agentId: string, message: number) => object} */
  const send = (agentId, message) => ({ messages: [{ agentId, message }] })
  let trips = 0
  const ping = new Agent({
    id: 'ping',
    beliefs: {},
    plans: [Plan(b => trips === 0 || inbox(b, 'pong')[0] === trips, () => send('pong', trips + 1))]
  })
  const pong = new Agent({
    id: 'pong',
    beliefs: {},
    plans: [Plan(b => inbox(b, 'ping').length > 0, b => send('ping', trips = inbox(b, 'ping')[0]))]
  })
  // Each agent gets its own mailbox: the default view blanks messages when there are several recipients.
  /** @type {(state: object, id: string) => object} */
  const view = (_, id) => ({ messages: env.state.messages[id] })
  // The history grows by one state a tick unless it is reset.
  const env = new Environment([ping, pong], {}, () => ({}), () => env.reset(), view,
    tick => ticks => { for (let i = 0; i < ticks; i++) tick() })
  env.run(n)
  return trips
}

/**
 * Prints a round's seconds and count. Other programs inflate the wall time, and Node's helper
 * threads the processor time, so JS-son is given the lesser.
 * @param {() => number} work
 */
function round (work) {
  const [cpuBefore, wallBefore] = [process.cpuUsage(), performance.now()]
  const count = work()
  const wall = (performance.now() - wallBefore) / 1e3
  const { user, system } = process.cpuUsage(cpuBefore)
  console.log(`${Math.min(wall, (user + system) / 1e6)} ${count}`)
}

/** @type {Record<string, (n: number) => number>} */
const WORKLOADS = { thermostat, perceiving: thermostat, subgoals, 'ping-pong': pingPong }

const [name, size, rounds] = process.argv.slice(2)
if (name === 'version') {
  console.log(`${version} on Node ${process.versions.node}`)
} else if (Object.hasOwn(WORKLOADS, name) && Number(size) > 0 && Number(rounds) > 0) {
  for (let i = 0; i < Number(rounds); i++) round(() => WORKLOADS[name](Number(size)))
} else {
  console.error(`Usage: node peer.js version | ${Object.keys(WORKLOADS).join('|')} SIZE ROUNDS`)
  process.exitCode = 2
}
