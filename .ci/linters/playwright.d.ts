// Types for tests/browser, whose own packages need not be installed to check it.
declare module 'playwright-core' {
  export * from 'playwright-types'
}
