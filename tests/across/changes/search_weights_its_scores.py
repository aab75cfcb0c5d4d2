"""A search passes `sample_weight` on to its scorer.

releases: 1.6.1,1.7.0
kind: new behaviour
cause: BaseSearchCV._get_routed_params_for_fit
chosen: before
"""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

rng = np.random.RandomState(0)
X = rng.normal(size=(200, 3))
y = (X[:, 0] + rng.normal(size=200) > 0).astype(int)
search = GridSearchCV(LogisticRegression(), {"C": [0.001, 1]}, cv=3, scoring="accuracy")
print(search.fit(X, y, sample_weight=np.where(y == 1, 10.0, 1.0)).best_score_)
