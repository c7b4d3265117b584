// Stands in for undici in the bundle. The toolkit and the Kubernetes client import it as they load, but only requests
// to GitHub use it, and running its modules is the largest part of start-up.
module.exports = new Proxy({}, {get: (_target, name) => require('undici/index.js')[name]})
