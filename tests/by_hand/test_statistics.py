"""Each way to put a statistic back, once on all rows and once on the training rows alone."""

import pandas as pd
import pytest
from passengers import leaks_in, passengers, recorded
from sklearn.model_selection import GroupKFold

ROWS, LABELS = "fitted-on-test-rows", "fitted-on-test-labels"

# `d` is the table that is changed, and `s` the one that the statistic is taken from.
WAYS = {
    "median": "d['age'] = d['age'].fillna(s['age'].median())",
    "in place": "d.fillna({'age': s['age'].mean()}, inplace=True)",
    "whole frame": "d = d.fillna(s.mean(numeric_only=True))",
    "mode": "d['port'] = d['port'].fillna(s['port'].mode()[0]); "
    "d = pd.get_dummies(d, columns=['port'])",
    "modes": "d = d.fillna(s.mode().iloc[0])",
    "rounded": "d['age'] = d['age'].fillna(round(s['age'].mean()))",
    "numpy's mean": "d['age'] = d['age'].replace(np.nan, np.mean(s['age']))",
    "numpy's median": "d['age'] = d['age'].fillna(np.nanmedian(s['age']))",
    "percentiles": "low, high = np.percentile(s['fare'], [25, 75]); "
    "d['fare'] = d['fare'].clip(upper=high + 1.5 * (high - low))",
    "unpacked quantiles": "low, high = s['fare'].quantile([0.25, 0.75]); "
    "d['fare'] = d['fare'].clip(upper=high + 1.5 * (high - low))",
    "described column": "d['age'] = d['age'].fillna(s['age'].describe()['50%'])",
    "described frame": "c = ['age', 'fare']; t = s[c].describe(); d[c] = d[c] / t.loc['max']",
    "pivot": "d['usual'] = d['town'].map(s.pivot_table('fare', 'town', aggfunc='median')['fare'])",
    "selection": "d['age'] = d['age'].fillna(s[s['deck'] == 1]['age'].mean())",
    "loc": "d.loc[d['age'].isna(), 'age'] = s['age'].mean()",
    "where": "d['age'] = d['age'].where(d['age'].notna(), s['age'].mean())",
    "clip": "d['fare'] = d['fare'].clip(upper=s['fare'].quantile(0.8))",
    "three deviations": "d['fare'] = d['fare'].clip(upper=s['fare'].mean() + 3 * s['fare'].std())",
    "fences": "low = s['fare'].quantile(0.25); high = s['fare'].quantile(0.75); "
    "d['fare'] = d['fare'].clip(low - 1.5 * (high - low), high + 1.5 * (high - low))",
    "numpy's where": "f = d['fare']; low, top = s['fare'].quantile(0.1), s['fare'].quantile(0.9); "
    "d['fare'] = np.where(f > top, top, np.where(f < low, low, f))",
    "lambda": "m = s['fare'].mean(); d['fare'] = d['fare'].apply(lambda fare: fare - m)",
    "z-score": "d['fare'] = (d['fare'] - s['fare'].mean()) / s['fare'].std()",
    "halved": "d['fare'] = (d['fare'] - s['fare'].mean()) / 2",
    "range": "d['fare'] = d['fare'] / (s['fare'].max() - s['fare'].min())",
    "min-max": "c = ['age', 'fare']; d[c] = (d[c] - s[c].min()) / (s[c].max() - s[c].min())",
    "subtracted in place": "d['fare'] -= s['fare'].mean()",
    "group feature": "d['usual'] = d['town'].map(s.groupby('town')['fare'].median())",
    "group fill": "d['age'] = d['age'].fillna(d['deck'].map(s.groupby('deck')['age'].mean()))",
}
WAYS_WITH_LABELS = {
    "map": "d['rate'] = d['town'].map(s.groupby('town')['lived'].mean())",
    "dictionary": "d['rate'] = d['town'].map(s.groupby('town').lived.mean().to_dict())",
    "frame": "d['rate'] = d['town'].map(s.groupby('town').mean(numeric_only=True)['lived'])",
    "merge": "d = d.merge(s.groupby('town')['lived'].mean().rename('rate').reset_index())",
    "merge function": "d = pd.merge(d, s.groupby('town', as_index=False).agg(r=('lived', 'mean')))",
    "pivot function": "d['rate'] = d['town'].map(pd.pivot_table(s, 'lived', 'town')['lived'])",
    "sums": "a = s.groupby('town')['lived'].agg(['sum', 'count']); "
    "d['rate'] = d['town'].map((a['sum'] + 5) / (a['count'] + 10))",
    "smoothed": "a = s.groupby('town')['lived'].agg(['mean', 'count']); "
    "d['rate'] = d['town'].map((a['count'] * a['mean'] + 5) / (a['count'] + 10))",
}
ALL_WAYS = {**WAYS, **WAYS_WITH_LABELS}


@pytest.mark.parametrize("way", ALL_WAYS)
def test_a_statistic_of_all_rows_is_a_leak(way):
    found = leaks_in(f"d = s = df\n{ALL_WAYS[way]}\nholdout(d)")
    assert found == [(ROWS if way in WAYS else LABELS, 2)]


@pytest.mark.parametrize("way", ALL_WAYS)
def test_a_statistic_of_the_training_rows_is_none(way):
    program = f"""
train, test = split(df)
def prepared(d, s):
    {ALL_WAYS[way]}
    return d
score(prepared(train.copy(), train), prepared(test, train))"""
    assert leaks_in(program) == []


FILL = "df['age'] = df['age'].fillna(df['age'].mean())\n"
FILL_PORT = "df['port'] = df['port'].fillna(df['port'].mode()[0])\n"
LEAKY = {
    "rows dropped": FILL + "holdout(df.dropna().sample(frac=1).reset_index(drop=True))",
    "scaled by constants": FILL + "df['age'] = df['age'] / 100 - 1\nholdout(df)",
    "logarithm": FILL + "df['age'] = np.log1p(df['age'])\nholdout(df)",
    "bands": FILL + "df['age'] = pd.cut(df['age'], 5, labels=False)\nholdout(df)",
    "label codes": FILL_PORT + "df['port'] = LabelEncoder().fit_transform(df['port'])\nholdout(df)",
    "cross-validated": FILL + "cross_val_score(Ridge(), df[['age', 'fare']], df['lived'], cv=2)",
    "cut by a mask": FILL + "score(df[df['deck'] < 3], df[df['deck'] == 3])",
    "only feature": FILL + "holdout(df[['age', 'lived']])",
    "two files": "both = pd.concat([df, passengers(60, 1)]); m = both['age'].mean(); "
    "both['age'] = both['age'].fillna(m)\nscore(both[:160], both[160:])",
    "test part by itself": "a, b = split(df); b = b.fillna(b.mean(numeric_only=True))\nscore(a, b)",
    "all rows, after the split": "a, b = split(df); a['age'] = a['age'].fillna(df['age'].mean())\n"
    "score(a, b)",
    "each group": "df['age'] = df.groupby('deck')['age'].transform(lambda a: a.fillna(a.mean()))\n"
    "holdout(df)",
    "group means": "df['age'] = df['age'].fillna(df.groupby('deck')['age'].transform('mean'))\n"
    "holdout(df)",
    "each column": "c = ['age', 'fare']; df[c] = df[c].apply(lambda x: x / x.max())\nholdout(df)",
    "numpy's where": "a = df['age']; df['age'] = np.where(a.isna(), a.median(), a)\nholdout(df)",
    "quantile bands": "df['band'] = pd.qcut(df['fare'], 4, labels=False)\nholdout(df)",
    "dozens of lines later": FILL
    + "other = passengers(seed=1)\n"
    + "other['fare'] = other['fare'] - other['fare'].min() / 2\n" * 40
    + "holdout(df)",
}
QUIET = {
    "printed": "print(df['age'].mean(), df.groupby('town')['lived'].mean())\nholdout(df)",
    "constant": "print(df['age'].min())\ndf['age'] = df['age'].fillna(1)\nholdout(df)",
    "described": "print(df.describe(), df.pivot_table('lived', 'town'), np.median(df['deck']))\n"
    "df['age'] = df['age'].fillna(2)\nholdout(df)",
    "gaps counted": "print(df['age'].isna().sum(), df['age'].median())\nholdout(df)",
    "bands for a plot": "bands = pd.qcut(df['fare'], 4, labels=False)\nholdout(df)",
    "typed category": "print(df['port'].mode()[0])\ndf['port'] = df['port'].fillna('S')\n"
    "holdout(pd.get_dummies(df))",
    "filled for a plot": "plotted = df.fillna(df.mean(numeric_only=True))\nholdout(df)",
    "mode for a plot": "plotted = df.fillna(df.mode().iloc[0])\nholdout(pd.get_dummies(df))",
    "scaled for a plot": "plotted = df['fare'] / df['fare'].max()\nholdout(df)",
    "filled and dropped": FILL + "holdout(df.drop(columns='age'))",
    "nothing to fill": "df['fare'] = df['fare'].fillna(df['fare'].mean())\nholdout(df)",
    "scaled target": "y = (df['fare'] - df['fare'].mean()) / df['fare'].std()\n"
    "cross_val_score(Ridge(), features(df).drop(columns='fare'), y, cv=2)",
    "row-wise": "df['fare'] = df['fare'] - df[['fare', 'deck']].mean(axis=1)\nholdout(df)",
    "row by row": "df['x'] = df[['fare', 'deck']].apply(lambda r: r.max(), axis=1)\nholdout(df)",
    "rolling": "df['x'] = df['fare'] - df['fare'].rolling(3).mean()\nholdout(df)",
    "earlier rows": "g = df.groupby('deck')['fare']\n"
    "df['x'] = g.transform(lambda f: f.shift().expanding().mean())\nholdout(df)",
    "group sizes": "df['n'] = df.groupby('town')['fare'].transform('count')\nholdout(df)",
    "group sums": "df['n'] = df.groupby('town')['fare'].transform('sum')\nholdout(df)",
    "the group before": "means = df.groupby('town')['lived'].mean()\n"
    "df['last'] = df['town'].map(means.shift())\nholdout(df)",
    "the group before, merged": "df['week'] = df.index // 13\n"
    "means = df.groupby('week', as_index=False).agg(last=('lived', 'mean')); means['week'] += 1\n"
    "holdout(df.merge(means, how='left'))",
    "codes": "print(df.groupby('town')['lived'].max())\n"
    "df['port'] = df['port'].map({'S': 0, 'C': 1})\nholdout(df)",
    "outliers removed": "holdout(df[df['fare'] < df['fare'].quantile(0.95)])",
    "another file": "df['age'] = df['age'].fillna(passengers(seed=1)['age'].mean())\nholdout(df)",
    "many equal rows": """
df = df[['age', 'deck', 'lived']].assign(age=df['age'] // 2)
plotted = df.fillna(df.median())
a, b = (part.reset_index(drop=True) for part in split(df))
score(a.fillna(a.median()), b.fillna(a.median()))""",
    "each fold by itself": """
for a, b in KFold(4).split(df):
    train, test = df.iloc[a], df.iloc[b]
    usual = {'age': train['deck'].median()}
    score(train.fillna(usual), test.fillna(usual))""",
}


@pytest.mark.parametrize("case", LEAKY)
def test_the_column_is_known_again(case):
    assert leaks_in(LEAKY[case]) == [(ROWS, 1)]


@pytest.mark.parametrize("case", QUIET)
def test_near_misses_stay_quiet(case):
    assert leaks_in(QUIET[case]) == []


def test_the_target_is_told_by_its_content_not_its_name():
    program = """df['rate'] = df.groupby('town')['{}'].transform('mean')
y = df['outcome'].map({{0: 'no', 1: 'yes'}})
cross_val_score(DecisionTreeClassifier(), df[['fare', 'rate']], y, cv=2)"""
    table = passengers().assign(outcome=passengers(seed=1)["lived"])
    assert leaks_in(program.format("outcome"), df=table.copy()) == [(LABELS, 1)]
    assert leaks_in(program.format("lived"), df=table.copy()) == [(ROWS, 1)]


def test_a_filling_shows_through_a_scaler_that_is_fitted_rightly():
    program = """a, b, y, z = train_test_split(features(df), df['lived'], random_state=0)
scaler = StandardScaler().fit(a)
Ridge().fit(scaler.transform(a), y).score(scaler.transform(b), z)"""
    assert leaks_in(FILL + program) == [(ROWS, 1)]


def test_folds_with_gaps_in_other_columns_are_one_candidate():
    program = """df['weight'] = df['fare'].sample(frac=1, random_state=0).values
df.loc[0, 'fare'] = df.loc[100, 'weight'] = np.nan
df = df.drop(columns='town')
for a, b in KFold(3).split(df):
    train, test = df.iloc[a], df.iloc[b]
    usual = train.mean(numeric_only=True)
    train, test = (pd.get_dummies(part.fillna(usual)) for part in (train, test))
    score(train, test)"""
    recording = recorded(program)
    assert [run.candidates for run in recording.runs] == [1]
    assert recording.findings == []


def test_the_finding_names_the_statistic_and_counts_the_test_rows():
    (finding,) = recorded(FILL + "holdout(df)").findings
    assert "a mean at program.py:1 learned from 40 rows" in finding.message


@pytest.mark.slow
def test_a_column_that_is_left_out_of_a_large_tables_sketch():
    table = passengers(20000)[["age", "fare", "lived"]]
    noise = table["fare"].values[:, None] * range(1, 60) + table.index.values[:, None]
    table = pd.concat([table, pd.DataFrame(noise).add_prefix("x")], axis=1)
    scoring = "cross_val_score(Ridge(), df.drop(columns='lived').fillna(0), df['lived'], cv=2)"
    assert leaks_in(FILL + scoring, df=table.copy()) == [(ROWS, 1)]
    assert leaks_in("plotted = df.fillna(df.mean())\n" + scoring, df=table) == []


@pytest.mark.parametrize(
    "filling",
    [
        "df['age'].fillna(df.groupby(by)['age'].transform('median'))",
        "df.groupby(by)['age'].transform(lambda ages: ages.fillna(ages.mean()))",
        "df['age'].fillna(df[by].map(df.groupby(by)['age'].mean()))",
    ],
)
@pytest.mark.parametrize(("by", "code"), [("lived", LABELS), ("deck", ROWS)])
def test_gaps_that_are_filled_by_class_give_the_label_away(filling, by, code):
    assert leaks_in(f"df['age'] = {filling}\nholdout(df)", by=by) == [(code, 1)]


def test_a_limit_is_reported_where_it_is_applied_and_not_where_outliers_are_counted():
    counting = "limit = df['fare'].quantile(0.9)\nprint((df['fare'] > limit).sum())\n"
    assert leaks_in(counting + "holdout(df)") == []
    assert leaks_in(counting + "holdout(df[df['fare'] < limit])") == []
    assert leaks_in(counting + "df['fare'] = df['fare'].clip(0, limit)\nholdout(df)") == [(ROWS, 3)]


@pytest.mark.parametrize(("by", "code"), [("lived", LABELS), ("deck", ROWS)])
def test_gaps_that_are_filled_one_class_at_a_time(by, code):
    program = """for value in df[by].unique():
    df.loc[(df[by] == value) & df['age'].isna(), 'age'] = df[df[by] == value]['age'].median()
holdout(df)"""
    assert leaks_in(program, by=by) == [(code, 2)]


@pytest.mark.parametrize(
    ("column", "by", "expected"),
    [("fare", "town", []), ("fare", "deck", [(ROWS, 1)]), ("lived", "town", [(LABELS, 1)])],
)
def test_a_statistic_of_groups_that_stay_whole(column, by, expected):
    program = f"""df['usual'] = df.groupby('{by}')['{column}'].transform('mean')
score(df[df['town'] < 'town i'], df[df['town'] >= 'town i'])"""
    assert leaks_in(program) == expected


@pytest.mark.parametrize(("by", "expected"), [("town", []), ("deck", [(ROWS, 3)])])
def test_a_statistic_of_the_test_parts_own_groups(by, expected):
    program = f"""train, test = next(GroupKFold(2).split(df, groups=df['town']))
def centred(d):
    return d.assign(fare=d['fare'] - d.groupby('{by}')['fare'].transform('mean'))
score(centred(df.iloc[train]), centred(df.iloc[test]))"""
    assert leaks_in(program, GroupKFold=GroupKFold) == expected


def test_a_group_mean_of_the_target_in_a_long_table():
    program = """df['rate'] = df.groupby('town')['lived'].transform('mean')
cross_val_score(Ridge(), df[['fare', 'rate']], df['lived'], cv=2)"""
    assert leaks_in(program, df=passengers(17000)) == [(LABELS, 1)]
