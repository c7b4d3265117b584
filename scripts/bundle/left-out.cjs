// Stands in for what the Kubernetes client imports for its own auth providers and proxy agents. We hand it neither,
// and every byte of the bundle is parsed at start-up.
module.exports = new Proxy(
  {},
  {
    get(_target, name) {
      throw new Error(`${String(name)} was left out of the bundle; see scripts/bundle/aliases.json`)
    }
  }
)
