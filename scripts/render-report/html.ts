import {micromark} from 'micromark'
import {gfm, gfmHtml} from 'micromark-extension-gfm'

/** GitHub-flavoured Markdown as HTML. Nothing is sanitised, so whatever a report let through would show. */
export function toHtml(markdown: string): string {
  return micromark(markdown, {allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()]})
}
