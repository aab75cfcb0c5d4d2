"""Does scoring `cross_val_predict` equal the mean of `cross_val_score`?

keywords: r2 r2_score AUC F1 accuracy metric pooled predictions out-of-fold differ different
    difference results same versus average
source:
    sklearn.model_selection._validation.cross_val_predict: np.concatenate(

[no]
answer: In general, one score of all of `cross_val_predict`'s predictions differs from the mean of
    `cross_val_score`, even on the same folds.
why: `cross_val_predict` joins the predictions of all the folds. A metric such as R2, AUC or F1 of
    the joined rows is not the mean of that metric over the folds.
unless: The two agree for a metric that is a mean over rows, such as accuracy or the squared error,
    if the folds are equal in size.
advice: Report `cross_val_score`, and use `cross_val_predict` to look at single predictions.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated, misc"
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.metrics import make_scorer, r2_score
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score

X, y = load_diabetes(return_X_y=True)
X, y = X[:100], y[:100]  # So that five folds are equal in size.


def experiment(metric=r2_score, folds=5):
    model, cv = LinearRegression(), KFold(folds)
    mean = cross_val_score(model, X, y, cv=cv, scoring=make_scorer(metric)).mean()
    pooled = metric(y, cross_val_predict(model, X, y, cv=cv))
    print(f"mean of the folds' scores: {mean:.3f}, score of all the predictions: {pooled:.3f}")
    return bool(abs(mean - pooled) < 1e-9)


def control_yes():
    """the absolute error, on folds of equal size"""
    from sklearn.metrics import mean_absolute_error

    return experiment(mean_absolute_error)


def control_no():
    """the absolute error, on folds of unequal size"""
    from sklearn.metrics import mean_absolute_error

    return experiment(mean_absolute_error, folds=7)
