// Judges a reply as `probe guide --answer` does. The patterns, in GRAMMAR and in each exercise's
// key, come from probe/guide/answers.py, which also explains the steps.

function putForward(clause, key) {
  const options = [];
  for (const found of clause.matchAll(new RegExp(`(${key.option})|${GRAMMAR.denial}`, "g"))) {
    if (found[1] === undefined) break;
    options.push(found[1]);
  }
  return options;
}

function judge(reply, key) {
  let text = reply.normalize("NFKC").toLowerCase();
  for (const [pattern, replacement] of GRAMMAR.rewrites) {
    text = text.replace(new RegExp(pattern, "g"), replacement);
  }
  const options = [];
  let guesses = 1;
  for (const clause of text.split(new RegExp(GRAMMAR.clause_end))) {
    const named = putForward(clause, key);
    guesses += (clause.match(named.length && !options.length ? /\bor\b/g : /^ *or\b/g) ?? []).length;
    if (!options.length || new RegExp(GRAMMAR.second_guess).test(clause)) options.push(...named);
  }
  const rights = options.filter(option => new RegExp(key.right).test(option)).length;
  if (!rights) return !options.length && key.lists_every_option ? "unclear" : "wrong";
  return rights === options.length && rights >= guesses ? "right" : "unclear";
}
