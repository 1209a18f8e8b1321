// The order in which a grammar lets an object's properties be written. A model that starts with a late optional
// property must still be able to write the earlier ones, and none twice. That takes a rule for each set of properties
// that are left, so a long list is cut into groups, which keep their order.

export interface Member {
  /** An expression for the key and its value. */
  rule: string;
  isRequired: boolean;
}

/** Expressions for the rest of an object: if no member has been written yet, and if one has. */
export interface Rest {
  first: string;
  later: string;
}

/** Enough for ten optional properties in one group. */
const MOST_GROUP_RULES = 1024;
/** Past this many in a grammar, groups have three optional properties at most. */
const MOST_RULES = 4096;
const SMALL_GROUP_RULES = 8;

export class MemberRules {
  private spent = 0;

  constructor(private readonly addRule: (body: string) => string) {}

  /** Required members keep their order. An optional one may come anywhere after the required ones before it. */
  before(end: Rest, members: Member[]): Rest {
    return this.groupsOf(members).reduceRight((after, group) => this.group(group, after), end);
  }

  groupsOf(members: Member[]): Member[][] {
    const groups: Member[][] = [];
    for (const member of members) {
      const last = groups.at(-1) ?? [];
      const most = this.spent < MOST_RULES ? MOST_GROUP_RULES : SMALL_GROUP_RULES;
      // Required members at a group's start would gain nothing from it.
      if (last[0]?.isRequired === false && rulesFor([...last, member]) <= most) {
        this.spent += rulesFor([...last, member]) - rulesFor(last);
        last.push(member);
      } else groups.push([member]);
    }
    return groups;
  }

  private group(members: Member[], after: Rest): Rest {
    const known = new Map<string, string>([["", after.later]]);
    const choices = (left: Member[], lead: string, end: string): string => {
      const required = left.findIndex(({ isRequired }) => isRequired);
      const next = (required < 0 ? left : left.slice(0, required + 1)).map(
        (member) => `${member.rule} ${later(left.filter((other) => other !== member))}`,
      );
      return this.addRule(`${lead}(${next.join(" | ")})${required < 0 ? ` | ${end}` : ""}`);
    };
    const later = (left: Member[]): string => {
      const key = left.map(({ rule }) => rule).join();
      if (!known.has(key)) known.set(key, choices(left, "comma ", after.later));
      return known.get(key) as string;
    };
    return { first: choices(members, "", after.first), later: later(members) };
  }
}

function rulesFor(members: Member[]): number {
  let [subsets, rules] = [1, 0];
  for (const { isRequired } of members) {
    if (isRequired) rules += subsets;
    else subsets *= 2;
  }
  return rules + subsets;
}
