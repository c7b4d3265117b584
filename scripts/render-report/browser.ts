import {createRequire} from 'node:module'
import {dirname, join} from 'node:path'
import {chromium, type Browser, type Page} from 'playwright-core'
import {toHtml} from './html.js'

const packageFile = (name: string, file: string): string =>
  join(dirname(createRequire(import.meta.url).resolve(`${name}/package.json`)), file)

const OFFLINE = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync'
]

// About the width of a comment on a pull request.
const WIDTH = 920
const FRAME = `
  body { margin: 0; padding: 12px; background: #fff }
  .markdown-body { font-size: 14px; padding: 16px; border: 1px solid #d1d9e0; border-radius: 6px }`

const DRAW_CHARTS = `(async () => {
  mermaid.initialize({startOnLoad: false, securityLevel: 'strict'})
  for (const [index, code] of [...document.querySelectorAll('code.language-mermaid')].entries()) {
    const holder = document.createElement('div')
    code.parentElement.replaceWith(holder)
    holder.innerHTML = (await mermaid.render('chart' + index, code.textContent, holder)).svg
  }
})()`

/** A page with GitHub's styles and Mermaid, both from local files. It can reach no network. */
export async function openPage(executablePath: string): Promise<{browser: Browser; page: Page}> {
  // Chromium refuses to start its sandbox as root.
  const browser = await chromium.launch({executablePath, args: OFFLINE, chromiumSandbox: process.getuid?.() !== 0})
  try {
    const page = await browser.newPage({viewport: {width: WIDTH, height: 100}, deviceScaleFactor: 1.5, offline: true})
    await page.setContent('<!doctype html><article class="markdown-body"></article>')
    await page.addStyleTag({path: packageFile('github-markdown-css', 'github-markdown-light.css')})
    await page.addStyleTag({content: FRAME})
    await page.addScriptTag({path: packageFile('mermaid', 'dist/mermaid.min.js')})
    return {browser, page}
  } catch (error) {
    await browser.close()
    throw error
  }
}

/** Shows a report in the page. It rejects when Mermaid cannot draw a chart. */
export async function show(page: Page, markdown: string): Promise<void> {
  await page.locator('article').evaluate((article, html) => (article.innerHTML = html), toHtml(markdown))
  await page.evaluate(DRAW_CHARTS)
}
