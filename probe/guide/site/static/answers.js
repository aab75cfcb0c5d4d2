// Judges a reply as `probe guide --answer` does. The patterns, in GRAMMAR and in each exercise's
// key, come from probe/guide/replies.py, which also explains the steps.

function isRight(option, key) {
  return new RegExp(key.right).test(option);
}

function putForward(clause, key) {
  const votes = [];
  let end = clause.length;
  for (const found of clause.matchAll(new RegExp(`(${key.option})|${GRAMMAR.denial}`, "g"))) {
    if (found[1] === undefined) {
      end = found.index;
      break;
    }
    votes.push(isRight(found[1], key));
  }
  if (!key.has_opposites) return votes;
  if (new RegExp(GRAMMAR.reversal).test(clause.slice(0, end))) return votes.map(vote => !vote);
  const rest = clause.replace(new RegExp(GRAMMAR.negation + key.option, "g"), "");
  return new RegExp(GRAMMAR.qualm).test(rest) ? [] : votes;
}

function judge(reply, key) {
  let text = reply.normalize("NFKC").toLowerCase();
  if (new RegExp(GRAMMAR.hedge).test(text)) return "unclear";
  for (const [pattern, replacement] of GRAMMAR.rewrites) {
    text = text.replace(new RegExp(pattern, "g"), replacement);
  }
  let votes = [];
  let guesses = 1;
  for (const clause of text.split(new RegExp(GRAMMAR.clause_end))) {
    const named = putForward(clause, key);
    guesses += (clause.match(named.length && !votes.length ? /\bor\b/g : /^ *or\b/g) ?? []).length;
    if (!votes.length || new RegExp(GRAMMAR.second_guess).test(clause)) votes.push(...named);
  }
  if (!votes.length && key.has_opposites && !new RegExp(`\\bor\\b|${GRAMMAR.reversal}`).test(text)) {
    const ruledOut = text.matchAll(new RegExp(`${GRAMMAR.negation}(${key.option})`, "g"));
    votes = [...ruledOut].map(found => !isRight(found[1], key));
  }
  if (!votes.length) return /^ *\w[\w.]* *$/.test(text) && !key.lists_every_option ? "wrong" : "unclear";
  if (!votes.includes(true)) return "wrong";
  return !votes.includes(false) && votes.length >= guesses ? "right" : "unclear";
}
