"""Does a pipeline's sampler touch the validation rows?

keywords: SMOTE imblearn imbalanced-learn oversampling undersampling resampling RandomOverSampler
    applied test fold set leak leakage cross_val_score GridSearchCV cross-validation training only
needs: imblearn.pipeline
package: imbalanced-learn
source:
    sklearn.model_selection._validation._fit_and_score: estimator.fit(X_train

[no]
answer: In imbalanced-learn's pipeline, a sampler changes only the training rows. The model is
    scored on the validation rows as they are.
why: Only the training rows are given to the pipeline's `fit`, and the pipeline skips its samplers
    when it predicts.
unless: If you resample before cross-validating, copies of a row land on both sides of a split.
advice: Put the sampler in `imblearn.pipeline.Pipeline`, and pass that the rows as they are.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated, misc"
import numpy as np
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB

X = np.arange(12.0).reshape(-1, 1)  # Each row holds its own number.
y = np.array([0] * 9 + [1] * 3)
trained_on, scored_on = [], []


class WatchedModel(GaussianNB):  # It notes which rows reach it.
    def fit(self, X, y):
        trained_on.append([int(row) for row in X[:, 0]])
        return super().fit(X, y)

    def predict(self, X):
        scored_on.append([int(row) for row in X[:, 0]])
        return super().predict(X)


def validation_rows_changed(model, X, y):
    trained_on.clear()
    scored_on.clear()
    cross_val_score(model, X, y, cv=StratifiedKFold(3))
    print("trained on, in the first fold:", trained_on[0])
    print("scored on, by fold:", scored_on)
    # If the validation rows are left alone, each of the 12 rows is scored exactly once.
    return sorted(row for fold in scored_on for row in fold) != list(range(12))


def experiment():
    pipeline = make_pipeline(RandomOverSampler(random_state=0), WatchedModel())
    changed = validation_rows_changed(pipeline, X, y)
    assert len(trained_on[0]) > 8, "the sampler added no rows"
    return changed


def control_yes():
    """the same sampler, used before cross-validating"""
    sampler = RandomOverSampler(random_state=0)
    resample = getattr(sampler, "fit_resample", None) or sampler.fit_sample  # Its older name.
    return validation_rows_changed(WatchedModel(), *resample(X, y))


def control_no():
    """no sampler at all"""
    return validation_rows_changed(WatchedModel(), X, y)
