// The package has no types of its own. These cover what peer.js uses; beliefs are free-form.
declare module 'js-son-agent' {
  export function Plan (head: (beliefs: any) => boolean, body: (beliefs: any) => unknown): object

  export class Agent {
    constructor (parts: { id: string, beliefs: object, plans: object[] })
    next (beliefs: object): any[]
  }

  export class Environment {
    constructor (
      agents: Agent[],
      state: object,
      update: () => object,
      render: () => void,
      view: (state: object, id: string) => object,
      runner: (tick: () => void) => (ticks: number) => void
    )
    state: { messages: Record<string, object> }
    reset (): void
    run (ticks: number): void
  }
}

declare module 'js-son-agent/package.json' {
  export const version: string
}
