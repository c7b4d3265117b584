// Octokit's `paginate` drops the signal, and trusts the links of a page that may be a remembered one.
import {GitHubError} from './errors.js'

const PAGE_SIZE = 100

type ReadPage<Body> = (page: {page: number; per_page: number}) => Promise<{data: Body; headers: {link?: string}}>

/** The pages of a listing, each read when asked for. `itemsOf` finds the list where the answer wraps it. */
export async function* pages<Body, Item>(
  read: ReadPage<Body>,
  itemsOf: (body: Body) => Item[]
): AsyncGenerator<Item[]> {
  for (let page = 1; ; page++) {
    const {data, headers} = await read({per_page: PAGE_SIZE, page})
    const items = itemsOf(data)
    if (!Array.isArray(items)) throw new GitHubError('unavailable', 200, 'GitHub answered without the expected list')
    yield items
    // A full page that is unchanged, and so remembered with its old links, may have gained a successor.
    if (items.length !== PAGE_SIZE && !headers.link?.includes('rel="next"')) return
  }
}

export function listAll<Item>(read: ReadPage<Item[]>): Promise<Item[]>
export function listAll<Body, Item>(read: ReadPage<Body>, itemsOf: (body: Body) => Item[]): Promise<Item[]>
export async function listAll(read: ReadPage<unknown[]>, itemsOf = (body: unknown[]) => body): Promise<unknown[]> {
  const all: unknown[] = []
  for await (const page of pages(read, itemsOf)) all.push(...page)
  return all
}
