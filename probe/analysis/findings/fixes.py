"""The fixes that findings offer as code. The tests run each one, and see its finding go away.

They use the names of scikit-learn's documentation, such as `X`, `y`, `model` and `cv`.
"""

from probe.capture.log import Splitter

SEEDED_SPLITTER = "cv = KFold(5, shuffle=True, random_state=0)  # give this one to every model"
SPLIT_ONCE = "cv = list(cv.split(X, y))  # once, before the first candidate"
HOLDOUT_ONCE = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)  # once"
THREE_WAY_SPLIT = """\
X_rest, X_test, y_rest, y_test = train_test_split(X, y, random_state=0)
X_train, X_valid, y_train, y_valid = train_test_split(X_rest, y_rest, random_state=0)"""
SEARCH_AFTER_SPLIT = """\
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
search.fit(X_train, y_train)"""
TUNE_BY_FOLDS = """\
search = GridSearchCV(model, grid).fit(X_train, y_train)
search.score(X_test, y_test)  # once, at the end"""
TUNE_THRESHOLD = """\
tuned = TunedThresholdClassifierCV(model, scoring="f1").fit(X_train, y_train)
tuned.score(X_test, y_test)  # once, at the end"""
STOP_ON_VALIDATION_ROWS = """\
X_fit, X_stop, y_fit, y_stop = train_test_split(X_train, y_train, random_state=0)
model.fit(X_fit, y_fit, eval_set=[(X_stop, y_stop)])"""
CROSS_VALIDATE = "cross_val_score(model, X, y)"

GROUP_FOLDS = "cross_val_score(model, X, y, groups=groups, cv=GroupKFold(5))"
GROUP_HOLDOUT = "train, test = next(GroupShuffleSplit(random_state=0).split(X, y, groups))"
GROUP_INNER_FOLDS = """\
sklearn.set_config(enable_metadata_routing=True)
inner.set_params(cv=GroupKFold(3))
cross_val_score(model, X, y, cv=GroupKFold(3), params={"groups": groups})"""
FORWARD_FOLDS = "cv = TimeSeriesSplit(5)  # on rows that are sorted by time"
SORT_BY_TIME = """\
order = numpy.argsort(times)
X, y = X.take(order, axis=0), y.take(order, axis=0)"""
FORWARD_HOLDOUT = "X_train, X_test, y_train, y_test = train_test_split(X, y, shuffle=False)"
STRATIFIED_FOLDS = "cv = StratifiedKFold(5)"
STRATIFIED_HOLDOUT = (
    "X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)"
)
DROP_COPIES = """\
first = ~pandas.DataFrame(X).duplicated().to_numpy()
X, y = X[first], y[first]"""
SHOW_THE_ERROR = 'cross_val_score(model, X, y, cv=cv, error_score="raise")'

STATISTIC_OF_TRAINING_ROWS = """\
value = X_train[column].median()  # or whichever statistic, from the training rows alone
X_train[column], X_test[column] = X_train[column].fillna(value), X_test[column].fillna(value)"""
OUT_OF_FOLD = "feature = cross_val_predict(first_model, X, y)  # or use a StackingClassifier"
PREDICT_ONLY = "train_feature, test_feature = step.fit_predict(X_train), step.predict(X_test)"
TRANSFORM_ONLY = "X_test = step.transform(X_test)  # not fit_transform"


def seeded(splitter: Splitter) -> str:
    """The program's own splitter, with an integer seed."""
    if splitter.text == "a stratified split":
        return STRATIFIED_HOLDOUT
    if splitter.text == "a shuffled split":
        return HOLDOUT_ONCE.partition("  #")[0]
    if not splitter.family.endswith(")") or splitter.seed == "fixed":
        return SEEDED_SPLITTER
    comma = "" if splitter.family.endswith("()") else ", "
    return f"cv = {splitter.family[:-1]}{comma}random_state=0)"


def selector(columns: int | None, for_classes: bool) -> str:
    return f"SelectKBest({'f_classif' if for_classes else 'f_regression'}, k={columns or 5})"


def target_encoder(for_classes: bool) -> str:
    """Left to itself, the encoder takes whole prices for classes, and encodes every column."""
    encoder = "TargetEncoder()" if for_classes else 'TargetEncoder(target_type="continuous")'
    made = f'encode = make_column_transformer(({encoder}, [column]), remainder="passthrough")'
    return f"{made}\n{into_the_pipeline('encode')}"


def into_the_pipeline(step: str) -> str:
    return f"model = make_pipeline({step}, model)  # and give it the data from before that step"


def sampler_into_the_pipeline(step: str) -> str:
    return f"model = imblearn.pipeline.make_pipeline({step}, model)"
