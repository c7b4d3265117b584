// Reads a report as GitHub would: through a Markdown parser, then an HTML parser.
import {parseFragment} from 'parse5'
import {toHtml} from '../../scripts/render-report/html.js'

export interface Node {
  nodeName: string
  value?: string
  attrs?: {name: string; value: string}[]
  childNodes?: Node[]
}

export const parsePage = (markdown: string) => parseFragment(toHtml(markdown)) as Node

export function descendants(node: Node, stopAt = ''): Node[] {
  return (node.childNodes ?? []).flatMap(child =>
    child.nodeName === stopAt ? [] : [child, ...descendants(child, stopAt)]
  )
}

export const all = (node: Node, name: string, stopAt = '') =>
  descendants(node, stopAt).filter(({nodeName}) => nodeName === name)

export function textOf(node: Node, stopAt = ''): string {
  const parts = descendants(node, stopAt).map(({nodeName, value}) => (nodeName === 'br' ? ' ' : (value ?? '')))
  return parts.join('').replace(/\s+/g, ' ').trim()
}

export const pageText = (markdown: string) => textOf(parsePage(markdown))

/** The cells of each table's body that shows without opening a fold. */
export function openTables(markdown: string): string[][][] {
  const bodies = all(parsePage(markdown), 'tbody', 'details')
  return bodies.map(body => all(body, 'tr').map(row => all(row, 'td').map(cell => textOf(cell))))
}
