import {lastSegment, type PodTemplate} from '../../judge/api/index.js'

/** The first of the synced images that the template no longer has. */
export function lostImage(synced: readonly string[], template: PodTemplate | undefined): string | undefined {
  const live = template?.spec?.containers?.map(({image = ''}) => image)
  return live && synced.find(image => !live.some(other => isSameImage(image, other)))
}

/** The first of the synced images that no pod runs while some run another tag of it. */
export function replacedImage(synced: readonly string[], running: readonly string[]): string | undefined {
  return synced.find(
    image =>
      running.some(other => partsOf(other).name === partsOf(image).name) &&
      !running.some(other => isSameImage(image, other))
  )
}

/** Admission webhooks move an image to a mirror, or add its digest. */
function isSameImage(synced: string, live: string): boolean {
  const [a, b] = [partsOf(synced), partsOf(live)]
  return a.name === b.name && (a.digest ? a.digest === b.digest : a.tag === b.tag)
}

function partsOf(image: string): {name: string; tag: string; digest: string} {
  const [tagged = '', digest = ''] = image.split('@')
  const [name = '', tag = 'latest'] = lastSegment(tagged).split(':')
  return {name, tag, digest}
}
