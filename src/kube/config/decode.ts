// Someone encodes a kubeconfig that a tool had already encoded.
const MOST_BASE64_LAYERS = 2

/** The text in a file's bytes: UTF-8, or UTF-16 as Windows PowerShell writes it, with or without a byte order mark. */
export function textOf(bytes: Buffer): string {
  const [first, second] = bytes
  const units = bytes.subarray(0, bytes.length - (bytes.length % 2))
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return tidy(units.toString('utf16le'))
  if ((first === 0xfe && second === 0xff) || first === 0) return tidy(Buffer.from(units).swap16().toString('utf16le'))
  return tidy(bytes.toString('utf8'))
}

/** The YAML or JSON that a value spells, or undefined when it spells none and so may be a path. */
export function decodeKubeconfig(value: string): string | undefined {
  let text = tidy(value)
  for (let layers = 0; !looksLikeDocument(text); layers++) {
    const encoded = base64In(text)
    if (encoded === undefined || layers === MOST_BASE64_LAYERS) return undefined
    text = textOf(Buffer.from(encoded, 'base64'))
    if (looksBinary(text)) return undefined
  }
  return alignFirstLine(text)
}

function tidy(text: string): string {
  // UTF-16 that was read as UTF-8 has two broken characters for its mark and a NUL beside each letter.
  return text
    .replace(/^[\uFEFF\uFFFD]+/, '')
    .replaceAll('\0', '')
    .replace(/\r\n?/g, '\n')
}

// Paths joined as in KUBECONFIG have colons too, but no space after them.
function looksLikeDocument(text: string): boolean {
  return /:\s|^\{|":/.test(text.trim())
}

// A path such as `/tmp/kubeconfig` is valid base64 too, of bytes that are no text.
function looksBinary(text: string): boolean {
  return /[^\t\n\x20-\x7e]/.test(text.slice(0, 1)) || !/[a-z]{2}/i.test(text)
}

function base64In(text: string): string | undefined {
  // Windows' certutil puts a certificate's first and last line around whatever it encodes.
  const bare = text
    .replace(/-----(BEGIN|END) CERTIFICATE-----/g, '')
    .replace(/\s/g, '')
    .replace(/^["']|["']$/g, '')
  return /^[\w+/-]+={0,2}$/.test(bare) ? bare : undefined
}

// Inputs arrive trimmed, so a kubeconfig that was indented as a whole has lost the indent of its first line only.
function alignFirstLine(text: string): string {
  const indent = /^[\w-]+: +[^\s#&|>].*\n+( +)[\w-]+:/.exec(text)?.[1] ?? ''
  return indent + text
}
