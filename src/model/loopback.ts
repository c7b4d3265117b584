/** Whether a URL's `hostname` is this machine, the only place where plain HTTP keeps a secret. */
export function isLoopback(hostname: string): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || /^127(\.\d{1,3}){3}$/.test(hostname)
}
