import {readdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {REPOSITORY_ROOT} from '../lab/paths.js'

/** The text of every page, by its path from the repository's root. */
export const PAGES = new Map(
  ['.', 'docs']
    .flatMap(folder => readdirSync(join(REPOSITORY_ROOT, folder)).map(name => join(folder, name)))
    .filter(path => path.endsWith('.md'))
    .map(path => [path, readFileSync(join(REPOSITORY_ROOT, path), 'utf8')])
)
