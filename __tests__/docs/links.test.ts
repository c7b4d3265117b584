import {expect, test} from '@jest/globals'
import {existsSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {REPOSITORY_ROOT} from '../lab/paths.js'
import {PAGES} from './pages.js'

function anchorsOf(text = '') {
  const headings = [...text.matchAll(/^#+ (.*)$/gm)].map(([, heading]) => heading.toLowerCase())
  return headings.map(heading => heading.replace(/[^\w -]/g, '').replaceAll(' ', '-'))
}

test.each([...PAGES])('the links of %s lead somewhere', (page, text) => {
  const broken = [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page
    return !existsSync(join(REPOSITORY_ROOT, target)) || (anchor && !anchorsOf(PAGES.get(target)).includes(anchor))
  })
  expect(broken.map(([link]) => link)).toEqual([])
})

test('the README lists every page', () => {
  const unlisted = [...PAGES.keys()].filter(
    page => page !== 'README.md' && !PAGES.get('README.md')!.includes(`(${page})`)
  )
  expect(unlisted).toEqual([])
})
