import fc from 'fast-check'

const PIECES = [
  ...[
    '@octocat',
    '@acme/team',
    'a@example.com',
    '#1',
    'acme/shop#12',
    'GH-7',
    '&#64;octocat',
    '\\@octocat',
    ':tada:',
    '$x$'
  ],
  ...['https://example.com/x', 'www.example.com', '[a](//example.com)', '![a](b)', '[^1]', '[a]: b', '[x] ', 'mailto:'],
  ...['<img src=x>', '</details>', '</summary>', '</code>', '</td>', '<!-- rollout-wait -->', '<!--', '-->', '<'],
  ...[
    '|',
    '\\|',
    '\\',
    '`',
    '``',
    '```',
    ' `',
    '` ',
    '~~~',
    '**',
    '_',
    '~~',
    '# ',
    '> ',
    '- ',
    '+',
    '1. ',
    '1)',
    '---',
    '==='
  ],
  ...['\n', '\r', '\n\n', '\t', '    ', ' ', '(', ')', '"', "'", '.', ',', ':', ';', '!', '@', '#', '1', 'word'],
  ...[
    '::error::x',
    '::',
    '##[error]',
    '#[',
    '\u001b[31m',
    '\u001b]8;;x\u0007',
    '\u202e',
    '\u200b',
    '\u0085',
    '\u2028',
    '\ud83d'
  ],
  ...[
    '%%',
    '%',
    '%%{init: {}}%%',
    'title ',
    'section ',
    'click a call b()',
    'gantt',
    '2025-01-01',
    ':done, a',
    '#35;',
    '漢字'
  ]
]

/** Text made to break out of a log line, a table, a code span or a chart. */
export const hostileText = fc
  .array(fc.oneof({weight: 9, arbitrary: fc.constantFrom(...PIECES)}, fc.string({unit: 'binary', maxLength: 3})), {
    maxLength: 8
  })
  .map(pieces => pieces.join(''))

// These hold one of our own words, which no cluster can choose.
const OURS = new Set(['verdict', 'state', 'stage', 'strategy', 'role', 'activity'])

/** A copy with each of the cluster's strings replaced, in turn, by one of the texts. Spans keep their times. */
export function poisoned<T>(data: T, texts: string[]): T {
  let next = 0
  const swap = function (this: any, key: string, value: unknown) {
    const ours =
      OURS.has(key) || (/^(started|finished)At$/.test(key) && !this.operation) || (key === 'phase' && this.verdict)
    return typeof value === 'string' && !ours ? texts[next++ % texts.length] : value
  }
  return JSON.parse(JSON.stringify(data, swap))
}

export const hostileTexts = fc.array(hostileText, {minLength: 1, maxLength: 7})
