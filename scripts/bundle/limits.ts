/** Every byte of an entry is parsed before its first request. */
export const LARGEST_BYTES: Record<string, number> = {
  'dist/index.js': 800_000,
  'dist/post.js': 200_000,
  'dist/cli/index.js': 800_000
}
