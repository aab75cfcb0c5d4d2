"""Judges a reply to an exercise that is written in ordinary words.

A reply is right if the options that it puts forward are all right. So "25 times" passes, and
"24 or 25" does not. The site judges with the same patterns, in `site/static/answers.js`, so they
keep to the syntax that Python and JavaScript share. A browser test compares the two.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

Grade = Literal["right", "wrong", "unclear"]

_UNDER_TWENTY = [
    *("zero|none|nothing", "one|once|single", "two|twice", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen"),
    *("sixteen", "seventeen", "eighteen", "nineteen"),
]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_SMALL_NUMBER = "|".join(_UNDER_TWENTY)
_NUMBER = (
    rf"-?\d*\.?\d+|(?:{'|'.join(_TENS)})(?:[ -]?(?:{_SMALL_NUMBER}))?|{_SMALL_NUMBER}"
    "|hundred|thousand"
)
_YES = ("yes", "y", "true", "yeah", "yep")
_NO = ("no", "n", "false", "nope")
_DOUBT = "or|maybe|perhaps|possibly|probably|otherwise|else|might|could|actually|but"
_STEADY = "stable|steady|reliable|consistent|robust|precise"
_BEFORE_RESULT = r"(?:=|\b(?:so|makes|gives|equals)) ?(?=\d+(?: [a-z]+)?[.! ]*$)"


class Grammar(NamedTuple):
    """How any reply is taken apart, whatever the exercise."""

    rewrites: Sequence[tuple[str, str]]  # Patterns and their replacements, applied in order.
    clause_end: str
    denial: str  # An option that follows this in its clause is not being put forward.
    second_guess: str  # Marks a later clause as another answer, where most are explanations.
    hedge: str  # A reply with this in it has not settled on an answer.
    # The rest are for a choice between two opposites, where to rule out one is to choose the other.
    negation: str  # Rules out the option that comes straight after it.
    reversal: str  # Rules out the option that it is said of: "the fold varies less".
    qualm: str  # May or may not rule out the option that it is said of.


GRAMMAR = Grammar(
    rewrites=[
        ("n['\u2019]t", " not"),
        ("[\u2013\u2014]", " - "),
        ("\u00d7", " * "),
        ("\u2212", "-"),
        (r"(?:[^!-~]|[`'\"])+", " "),
        (r"^.{400,}", ""),  # No answer is this long, and it would slow the patterns below.
        (r"(?<=\w)\([^()]*\)", ""),  # A call's arguments: list(cv).
        (r"\b[a-z_]+=[\d.]+", ""),  # A setting that is quoted from the question: cv=4.
        # The subject of these verbs is what the reply is ruling out.
        (r"\b\w+ (?:inherits|gets it|is wrong)\b", ""),
        (rf"\b(?:less|least|not) (?:{_STEADY})\b", "noisier"),
        (r"\bno (?=different\b)", "not "),
        (r"\b(?:all|every|each)(?: [a-z]+){0,2} (?:but|except(?: for)?)\b", "all but"),
        # All that comes before a closing result is working, unless it hedges or gives a reason.
        (rf"^(?!.*\b(?:{_DOUBT}|because|since)\b).*{_BEFORE_RESULT}", ""),
        (r"\bv(?=\d)|\b(?:the|an?|no (?:idea|clue|doubt))\b", ""),
        ("/", " or "),
        (" +", " "),
        # Working that stands elsewhere: 6 * 4 + 1, or 24 fits plus one.
        (rf"\b(?:{_NUMBER})(?:(?: [a-z]+)? ?(?:[+*x]|plus|times|minus) ?(?:{_NUMBER}))+\b", ""),
        (rf"\b(?:of|including|at least|at most|over|under) (?:{_NUMBER})\b", ""),  # 90 of 120.
        (r"(?<=\d)x\b", ""),
    ],
    clause_end=r"[,;:=()!?]|\.(?= |$)| - |\b(?:because|since|so|as|which|when|if)\b",
    denial=r"\b(?:not|non|never|neither|nor|than|instead of|except|without|all but)\b",
    second_guess=rf"\b(?:{_DOUBT})\b|^ *(?:and |also )?\S+(?: \S+)? *$",
    hedge=(
        r"\b(?:maybe|perhaps|possibly|unsure|dunno|no (?:idea|clue)"
        r"|(?:not|n['\u2019]t) (?:[a-z]+ )?(?:sure|certain)|i do(?: not|n['\u2019]?t) know)\b"
    ),
    negation=r"\b(?:not|non)[ -]+",
    reversal=(
        rf"\b(?:{_STEADY}|stabler|steadier|(?:var(?:y|ies)|moves|changes|fluctuates) (?:less|least)"
        r"|(?:less|least|lower|smaller) (?:vari[a-z]+|nois[ey]|spread))\b"
    ),
    qualm=r"\b(?:not|never|less|least)\b",
)


class Key(NamedTuple):
    """What one exercise accepts."""

    option: str  # Finds each thing in a reply that could be an answer, right or wrong.
    right: str
    advice: str  # For a reply that is unclear.
    lists_every_option: bool  # If not, a reply that is one unknown name has named a wrong one.
    has_opposites: bool  # There are two options, and exactly one of them is true.


def _number_spellings(number: int) -> str:
    tens, units = divmod(number, 10)
    spellings = rf"{number}(?:\.0+)?"
    if number < 20:
        return f"{spellings}|{_UNDER_TWENTY[number]}" + ("|no" if number == 0 else "")
    if number < 100:
        return f"{spellings}|{_TENS[tens - 2]}" + (f"[ -]?(?:{_UNDER_TWENTY[units]})" * bool(units))
    return spellings


def _word_spellings(words: Sequence[str]) -> str:
    """A pattern for any of the words, whatever their spaces, hyphens and underscores.

    Longer words come first, so that a word is not cut short by another that it starts with.
    """
    letters = (re.findall(r"[a-z0-9.]", word.lower()) for word in words)
    ordered = sorted(letters, key=len, reverse=True)
    return "|".join("[ _-]?".join(map(re.escape, word)) + "s?_?" for word in ordered)


def make_key(answers: Sequence[str], options: Sequence[Sequence[str]] = ()) -> Key:
    """The key that accepts `answers`. Each of `options` lists the ways to say one likely reply."""
    right = {answer.lower() for answer in answers}
    is_yes_or_no = right <= {"yes", "no", "true", "false"}
    is_count = all(answer.isdecimal() for answer in right)
    groups = [{word.lower() for word in group} for group in options]
    # Two names of classes are only the likeliest of many, but two plain words are a choice.
    has_opposites = len(groups) == 2 and all(a.isalpha() and a.islower() for a in answers)
    groups += [set(_YES), set(_NO)] if is_yes_or_no else []
    right = right.union(*(group for group in groups if group & right))
    known = _word_spellings(sorted(right.union(*groups)))
    accepted = _word_spellings(sorted(right))
    advice = "Answer yes or no." if is_yes_or_no else "Give one answer."
    if is_count:
        known = f"{_NUMBER}|no|{known}"
        words = [_word_spellings([word]) for word in sorted(right) if not word.isdecimal()]
        accepted = "|".join([*(_number_spellings(int(answer)) for answer in answers), *words])
        advice = "Answer with one number."
    return Key(
        option=rf"(?<!\w)(?<!\d\.)(?:{known})(?!\w|\.\d)",
        right=f"^(?:{accepted})$",
        advice=advice,
        lists_every_option=is_yes_or_no or is_count or has_opposites,
        has_opposites=has_opposites,
    )


def _is_right(option: str, key: Key) -> bool:
    return bool(re.search(key.right, option))


def _put_forward(clause: str, key: Key) -> list[bool]:
    """For each option that the clause puts forward, whether it is right.

    Options after a denial, as in "25 and not 24", are not put forward.
    """
    votes, end = [], len(clause)
    for found in re.finditer(f"({key.option})|{GRAMMAR.denial}", clause):
        if found[1] is None:
            end = found.start()
            break
        votes.append(_is_right(found[1], key))
    if not key.has_opposites:
        return votes
    if re.search(GRAMMAR.reversal, clause[:end]):
        return [not vote for vote in votes]
    # In "the first and not the last", the negation is about the other option.
    rest = re.sub(GRAMMAR.negation + key.option, "", clause)
    return [] if re.search(GRAMMAR.qualm, rest) else votes


def judge(reply: str, key: Key) -> Grade:
    """Grades a reply. Its answer is the first clause that names an option.

    Later clauses are taken as reasons and ignored, unless they read as a second guess.
    """
    text = unicodedata.normalize("NFKC", reply).lower()
    if re.search(GRAMMAR.hedge, text, re.ASCII):  # JavaScript's word boundaries are ASCII.
        return "unclear"
    for pattern, replacement in GRAMMAR.rewrites:
        text = re.sub(pattern, replacement, text)
    votes: list[bool] = []
    guesses = 1
    for clause in re.split(GRAMMAR.clause_end, text):
        named = _put_forward(clause, key)
        # Each "or" brings one more guess, even if it is one that the key does not know.
        guesses += len(re.findall(r"\bor\b" if named and not votes else r"^ *or\b", clause))
        if not votes or re.search(GRAMMAR.second_guess, clause):
            votes += named
    if not votes and key.has_opposites and not re.search(rf"\bor\b|{GRAMMAR.reversal}", text):
        ruled_out = re.findall(f"{GRAMMAR.negation}({key.option})", text)
        votes = [not _is_right(option, key) for option in ruled_out]
    if not votes:
        is_one_name = re.search(r"^ *\w[\w.]* *$", text)
        return "wrong" if is_one_name and not key.lists_every_option else "unclear"
    if not any(votes):
        return "wrong"
    return "right" if all(votes) and len(votes) >= guesses else "unclear"
