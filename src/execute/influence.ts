/** A set of yields, as a node of an `Influences` graph. 0 is the empty set. */
export type Influence = number;

/** The sets of one run. A union is one more node, so that passing a set along costs the same however large it is. */
export class Influences {
  private count = 1;
  private readonly left = [0];
  private readonly right = [0];
  private readonly member = [-1];
  private readonly aimed = [false];

  clear(): void {
    this.count = 1;
  }

  union(a: Influence, b: Influence): Influence {
    if (a === b || b === 0) return a;
    return a === 0 ? b : this.node(a, b, -1, this.aimed[a] || this.aimed[b]);
  }

  with(set: Influence, member: number, isAim: boolean): Influence {
    return this.node(set, 0, member, isAim || this.aimed[set]);
  }

  holdsAim(set: Influence): boolean {
    return this.aimed[set];
  }

  membersOf(set: Influence): Set<number> {
    const members = new Set<number>();
    const isInside = new Uint8Array(set + 1);
    isInside[set] = 1;
    for (let node = set; node > 0; node--) {
      if (!isInside[node]) continue;
      isInside[this.left[node]] = isInside[this.right[node]] = 1;
      if (this.member[node] >= 0) members.add(this.member[node]);
    }
    return members;
  }

  private node(left: Influence, right: Influence, member: number, aimed: boolean): Influence {
    const node = this.count++;
    this.left[node] = left;
    this.right[node] = right;
    this.member[node] = member;
    this.aimed[node] = aimed;
    return node;
  }
}
