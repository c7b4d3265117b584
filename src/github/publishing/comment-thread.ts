// GitHub cannot make an edit conditional, so no wait edits the comment of one that may still write. Each posts its
// own, reads back what the others have posted, and removes what has become needless.
import type {GitHub} from '../api.js'
import {markerOf, signatureIn, signatureLine, stampOf} from './identity.js'
import {OwnComments} from './own-comments.js'
import {awaitSame, isRed, outdates, rankOf, standing} from './precedence.js'
import type {Signature} from './signature.js'
import type {Fate} from './status-history.js'
import type {CommentPlace} from './task.js'

// Each further try means that another wait got in between.
const MOST_TRIES = 3

interface Post {
  id: number
  url: string
  body: string
  signature: Signature
}

/** The comments as one wait finds them. */
interface Arrangement {
  fate: Fate
  /** The wait's own comment, if it has one. */
  own: Post | undefined
  /** One that it replaces, and that it may edit. */
  inherited: Post | undefined
  needless: Post[]
  /** The one that a reader should see first. */
  leading: Post | undefined
}

/** The comments of one name on one pull request, for one wait. */
export class CommentThread {
  url = ''
  /** Another wait's edit may have crossed ours, or a twin may be left, so the post step should look. */
  isInDoubt = false
  private readonly comments: OwnComments
  /** Every other wait that was heard of, since a rerun must still know its predecessor once that comment is gone. */
  private readonly waits = new Map<string, Signature>()

  /** `seesAll` is false in the post step, which cannot know what its wait has already replaced. */
  constructor(
    github: GitHub,
    private readonly place: CommentPlace,
    private readonly waitId: string,
    private readonly seesAll = true
  ) {
    this.comments = new OwnComments(github, place)
  }

  remember(waits: readonly Signature[]): void {
    for (const signature of waits) this.waits.set(signature.wait, signature)
  }

  /** Shows the text, unless another wait's comment says what matters more. */
  async show(signature: Signature, text: string, signal: AbortSignal): Promise<Fate> {
    return this.write(await this.look(signature, signal), signature, text, signal)
  }

  /** Shows the text where the wait's last word is missing. Without `mayPost`, only in place of its waiting comment. */
  async settle(signature: Signature, text: string, mayPost: boolean, signal: AbortSignal): Promise<void> {
    const found = await this.look(signature, signal)
    const isMissing = found.own ? isWaiting(found.own) : mayPost
    if (isMissing) await this.write(found, signature, text, signal)
    else if (found.own) await this.tidy(await this.look(found.own.signature, signal), signal)
  }

  private async write(first: Arrangement, signature: Signature, text: string, signal: AbortSignal): Promise<Fate> {
    const stamp = stampOf(this.waitId, signature.result === 'pending' ? 'waiting' : 'ended')
    const body = [markerOf(this.place.identity), stamp, signatureLine(signature), text].join('\n')
    let found = first
    for (let tries = 0; tries < MOST_TRIES && found.fate === 'shown' && found.own?.body !== body; tries++) {
      const {own, inherited} = found
      const target = own ?? inherited
      this.isInDoubt ||= target !== own
      const written = await (target ? this.comments.edit(target.id, body, signal) : this.comments.create(body, signal))
      if (written) this.url = written.html_url
      if (written && own && signature.result === 'pending') break
      try {
        found = await this.look(signature, signal)
      } catch (error) {
        if (!written) throw error
        this.isInDoubt = true
        return 'shown'
      }
      // A listing that lags behind the write is no reason to write again.
      if (written && !target && !found.own) return 'shown'
    }
    await this.tidy(found, signal).catch(() => (this.isInDoubt = true))
    return found.fate
  }

  private async tidy({fate, own, leading, needless}: Arrangement, signal: AbortSignal): Promise<void> {
    this.url = (fate === 'shown' ? own : leading)?.url ?? this.url
    for (const {id} of needless) await this.comments.remove(id, signal)
  }

  private async look(signature: Signature, signal: AbortSignal): Promise<Arrangement> {
    const posts = (await this.comments.list(signal)).map(({id, html_url: url, body = ''}) => {
      return {id, url, body, signature: signatureIn(body, id)}
    })
    const others = posts.filter(post => post.signature.wait !== signature.wait)
    this.remember(others.map(post => post.signature))
    this.waits.delete(signature.wait)
    // A creation that was given up may have landed after the next one.
    const owned = posts.filter(post => !others.includes(post))
    const own = owned.find(post => !isWaiting(post)) ?? owned[0]

    const before = standing([...this.waits.values()], this.seesAll)
    const after = standing([...this.waits.values(), signature], this.seesAll)
    const replaced = others.filter(
      ({signature: other}) => !after.includes(other) && (before.includes(other) || outdates(signature, other))
    )
    const ours = {id: own?.id ?? Infinity, signature}
    const rivals = others.filter(post => after.includes(post.signature)).sort(byPrecedence)
    const isOutranked = rivals.some(rival => makesNeedless(rival, ours))
    const fate = !after.includes(signature) ? 'replaced' : isOutranked ? 'outranked' : 'shown'
    const betters = fate === 'shown' && own ? [...rivals, ours] : rivals
    return {
      fate,
      own,
      inherited: replaced.find(post => !isWaiting(post) || post.signature.job === '' || isOver(post, signature)),
      leading: rivals[0],
      needless: [
        ...owned.filter(post => post !== own || fate !== 'shown'),
        ...replaced,
        // One that still waits may be turning red at this moment, so only its own wait removes it.
        ...rivals.filter(post => !isWaiting(post) && betters.some(better => makesNeedless(better, post)))
      ]
    }
  }
}

type Ranked = Pick<Post, 'id' | 'signature'>

function isWaiting({signature}: Ranked): boolean {
  return signature.result === 'pending'
}

/** The attempts of a run never overlap. */
function isOver({signature}: Ranked, rerun: Signature): boolean {
  return signature.run === rerun.run && signature.attempt < rerun.attempt
}

function byPrecedence(a: Ranked, b: Ranked): number {
  return rankOf(a.signature) - rankOf(b.signature) || a.id - b.id
}

/** A red keeps its comment, and nothing that has ended gives way to what may yet change. */
function makesNeedless(better: Ranked, post: Ranked): boolean {
  if (isWaiting(better) && !isWaiting(post)) return false
  return byPrecedence(better, post) < 0 && (!isRed(post.signature) || awaitSame(better.signature, post.signature))
}
