// The network between a tab and its daemon: a proxy on loopback that can be slow, or answer in the daemon's place.

/** @import {TestContext} from 'node:test' */
import { once } from 'node:events'
import { createServer, request as send } from 'node:http'
import { pipeline } from 'node:stream'
import { text } from 'node:stream/consumers'

/**
 * @param {TestContext} t
 * @param {string} daemonUrl
 * @param {(fault: string) => void} report
 */
export async function startLink(t, daemonUrl, report) {
  /** @type {any[]} The JSON that the tab has posted. */
  const commands = []
  /** @type {Map<string, {body: string, type: string}>} */
  const answers = new Map()
  /** @type {{released: Promise<unknown>, givesUp: boolean} | undefined} */
  let stall

  const server = createServer(async (request, response) => {
    const { method, headers, url: path = '/' } = request
    const body = await text(request).catch(() => '')
    const answer = answers.get(path)
    if (answer) return response.writeHead(200, { 'Content-Type': answer.type }).end(answer.body)
    if (headers['content-type'] === 'application/json') {
      commands.push(JSON.parse(body))
      if (stall?.givesUp) response.writeHead(504).end()
      await stall?.released
    }
    const onward = send(daemonUrl, { method, headers, path, agent: false }, (reply) => {
      if (reply.statusCode === 404 && !path.startsWith('/api/')) report(`${path} is not served`)
      if (response.headersSent) reply.resume()
      else pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.headers), () => {})
    })
    onward.on('error', () => response.destroy()).end(body)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => server.close().closeAllConnections())

  return {
    url: `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}/`,
    commands,

    /**
     * Keeps commands from the daemon until the function that it returns is called.
     * @param {{givesUp?: boolean}} [options] whether the tab is told meanwhile that they timed out
     */
    stall({ givesUp = false } = {}) {
      let release = () => {}
      stall = { givesUp, released: new Promise((resolve) => (release = () => resolve((stall = undefined)))) }
      return release
    },

    /** @type {(path: string, body: string, type?: string) => void} */
    answerWith: (path, body, type = 'application/json') => void answers.set(path, { body, type })
  }
}
