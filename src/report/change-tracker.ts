/** Something that is worth a line of the log. */
export interface Fact {
  text: string
  /** What must differ for it to be news again, when its text also moves with the clock or with pod names. */
  identity?: string
}

export interface Topic {
  key: string
  /** Empty for a topic whose going needs no word. */
  name: string
  facts: Fact[]
  /** Its facts are remembered, but are no news this time. */
  quiet?: boolean
}

function identityOf(fact: Fact): string {
  return fact.identity ?? fact.text
}

/** What held at the last look, and only then: a fact that goes and comes back is news again. */
export class ChangeTracker {
  private topics = new Map<string, {name: string; facts: Set<string>}>()

  knows(key: string): boolean {
    return this.topics.has(key)
  }

  /** Gives the texts of the new facts, and the names of the topics that are gone. */
  update(topics: readonly Topic[]): {news: string[]; gone: string[]} {
    const before = this.topics
    this.topics = new Map(topics.map(({key, name, facts}) => [key, {name, facts: new Set(facts.map(identityOf))}]))
    const news = topics.flatMap(({key, facts, quiet}) =>
      quiet ? [] : facts.filter(fact => !before.get(key)?.facts.has(identityOf(fact))).map(({text}) => text)
    )
    const gone = [...before].filter(([key, {name}]) => name && !this.topics.has(key)).map(([, {name}]) => name)
    return {news: [...new Set(news)], gone}
  }
}
