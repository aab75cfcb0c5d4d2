"""Replies in ordinary words: each rule where it applies, and where it nearly does."""

import pytest

from probe.guide.replies import judge, make_key

KEYS = {
    "count": make_key(["25"]),
    "zero": make_key(["0"]),
    "yes": make_key(["True"]),
    "name": make_key(["KFold"], [["StratifiedKFold"]]),
    "two names": make_key(["NotImplementedError", "TypeError"], [["ValueError"]]),
    "verdict": make_key(["identical"], [["identical", "same"], ["different", "differ"]]),
    "noisier": make_key(["holdout"], [["holdout", "held out"], ["fold"]]),
    "release": make_key(["0.22.2"], [["0.22.2", "0.22"], ["0.20.4"]]),
}


@pytest.mark.parametrize(
    ("key", "reply", "verdict"),
    [
        ("count", "25 times", "right"),
        ("count", "I think it's Twenty five.", "right"),
        ("count", "\uff12\uff15", "right"),
        ("count", "25.0", "right"),
        ("count", "25x", "right"),
        ("count", "25.5", "wrong"),
        ("count", "0.25", "wrong"),
        ("count", "-25", "wrong"),
        ("count", "twenty-four", "wrong"),
        ("count", "3 \u00d7 2 \u00d7 4 + 1 = 25", "right"),
        ("count", "25 + 1 = 26", "wrong"),
        ("count", "24 fits plus one refit, so 25", "right"),
        ("count", "6 candidates on 4 folds is 24, and the refit makes 25", "right"),
        ("count", "(12 * 2) + 1 = 25 fits", "right"),
        ("count", "24 or 24 + 1 = 25", "unclear"),
        ("count", "25 including one refit", "right"),
        ("count", "25 is wrong, 24 is right", "wrong"),
        ("count", "25 with cv=4", "right"),
        ("count", "25 out of 100", "right"),
        ("count", "5 out of 25", "wrong"),
        ("count", "25 because there are 6 candidates", "right"),
        ("count", "24 because the 25 includes a refit", "wrong"),
        ("count", "25, not 24", "right"),
        ("count", "it isn't 24, it is 25", "right"),
        ("count", "not 25", "unclear"),
        ("count", "more than 25", "unclear"),
        ("count", "24 or 25", "unclear"),
        ("count", "25, 24", "unclear"),
        ("count", "25 (24)", "unclear"),
        ("count", "25 or more", "unclear"),
        ("count", "25, but it could well be 24", "unclear"),
        ("count", "23 or 24", "wrong"),
        ("count", "lots", "unclear"),
        ("count", "", "unclear"),
        ("count", "25 " * 5000, "unclear"),
        ("zero", "no fits", "right"),
        ("zero", "no idea", "unclear"),
        ("yes", "y", "right"),
        ("yes", "Yes, there is no other way", "right"),
        ("yes", "yes no", "unclear"),
        ("yes", "yes. Actually no it does not", "unclear"),
        ("yes", "nope", "wrong"),
        ("yes", "yesterday", "unclear"),
        ("name", " `K fold()`. ", "right"),
        ("name", "model_selection.KFold(5, shuffle=False)", "right"),
        ("name", "stratified KFold", "wrong"),
        ("name", "GroupKFold", "wrong"),
        ("name", "KFold instead of StratifiedKFold", "right"),
        ("name", "StratifiedKFold instead of KFold", "wrong"),
        ("name", "KFold or ShuffleSplit", "unclear"),
        ("name", "KFold, or something like it", "unclear"),
        ("name", "KFold, since the target is not binary or multiclass", "right"),
        ("two names", "not implemented error", "right"),
        ("two names", "TypeError or NotImplementedError", "right"),
        ("two names", "TypeError or ValueError", "unclear"),
        ("yes", "not sure, maybe yes", "unclear"),
        ("yes", "I don't know, no?", "unclear"),
        ("yes", "yes, the model does not know", "right"),
        ("name", "not StratifiedKFold", "unclear"),
        ("name", "the ordinary kind of splitter", "unclear"),
        ("verdict", "not different", "right"),
        ("verdict", "they don't differ", "right"),
        ("verdict", "no different", "right"),
        ("verdict", "identical and not different", "right"),
        ("verdict", "not the same", "wrong"),
        ("verdict", "not always different", "unclear"),
        ("verdict", "not the same, not different", "unclear"),
        ("verdict", "equal", "unclear"),
        ("noisier", "the fold varies less", "right"),
        ("noisier", "a fold is more stable than the holdout", "right"),
        ("noisier", "the holdout is less stable", "right"),
        ("noisier", "the holdout is more stable", "wrong"),
        ("noisier", "the holdout varies less", "wrong"),
        ("noisier", "the holdout is less jumpy", "unclear"),
        ("noisier", "the holdout does not vary more", "unclear"),
        ("release", "0.22", "right"),
        ("release", "0.22.1", "wrong"),
        ("release", "10.22", "wrong"),
    ],
    ids=lambda value: value[:40],
)
def test_the_verdict_on_a_reply(key, reply, verdict):
    assert judge(reply, KEYS[key]) == verdict


def test_no_count_is_taken_for_another():
    words = {0: "zero", 7: "seven", 17: "seventeen", 70: "seventy", 77: "seventy-seven", 170: "170"}
    for answer in words:
        key = make_key([str(answer)])
        assert [n for n, word in words.items() if judge(word, key) == "right"] == [answer]


def test_an_option_is_right_only_if_the_run_gave_it():
    options = [["holdout", "held out"], ["fold"]]
    assert judge("the held-out rows", make_key(["holdout"], options)) == "right"
    assert judge("the held-out rows", make_key(["fold"], options)) == "wrong"
