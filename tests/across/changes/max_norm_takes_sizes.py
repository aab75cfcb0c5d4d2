"""The maximum norm of `Normalizer` takes absolute values.

releases: 0.22.2.post1,0.23.0
kind: bug fix
cause: normalize
chosen: after
"""

from sklearn.datasets import load_wine
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

model = make_pipeline(StandardScaler(), Normalizer("max"), KNeighborsClassifier())
cross_val_score(model, *load_wine(return_X_y=True), cv=KFold(5))
