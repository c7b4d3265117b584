import {afterAll, beforeAll, expect, test} from '@jest/globals'
import fc from 'fast-check'
import type {Browser, Page} from 'playwright-core'
import {openPage, show} from '../../scripts/render-report/browser.js'
import {renderSummary} from '../../src/report/page/page.js'
import {document, PAGE, span} from '../fixtures/documents.js'
import {canary, fleet, success} from '../fixtures/documents-samples.js'
import {describeWithTools} from '../lab/describe-with-tools.js'
import {tool} from '../lab/tools.js'
import {hostileText} from './hostile.js'

describeWithTools(['chromium'], 'the timeline in real Mermaid', () => {
  let browser: Browser
  let page: Page
  beforeAll(async () => void ({browser, page} = await openPage(tool('chromium'))))
  afterAll(() => browser.close())

  const widths = () =>
    page.locator('svg rect.task').evaluateAll(bars => bars.map(bar => Number(bar.getAttribute('width'))))

  test('a broken chart is noticed', async () => {
    await expect(show(page, '```mermaid\ngantt\n  no colon here\n```')).rejects.toThrow()
  })

  test.each([
    ['a success', [success], 5],
    ['a canary', [canary], 5],
    ['a fleet', fleet, 17]
  ])('draws every bar of %s', async (_name, documents, bars) => {
    await show(page, renderSummary(documents, PAGE))
    expect((await widths()).filter(width => width > 0)).toHaveLength(bars)
  })

  test('draws the same bars whatever the cluster calls things', async () => {
    const property = fc.asyncProperty(hostileText, hostileText, async (subject, detail) => {
      const timeline = [span(subject, 'step', 0, 30, detail), span(detail, 'deploying', 30, 90, subject)]
      await show(page, renderSummary([document({timeline})], PAGE))
      const [first, ...rest] = await widths()
      expect(rest.map(width => Math.round(width / first!))).toEqual([2])
      expect(await page.locator('svg a, svg img, svg .clickable').count()).toBe(0)
    })
    await fc.assert(property, {seed: 20250304, numRuns: 100})
  }, 120_000)
})
