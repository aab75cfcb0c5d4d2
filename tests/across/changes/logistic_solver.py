"""The default solver of `LogisticRegression` went from liblinear to lbfgs.

releases: 0.21.3,0.22.0
kind: default
cause: LogisticRegression(solver=)
chosen: before
"""

from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import scale

X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(scale(X), y, random_state=0)
model = LogisticRegression(C=0.01, random_state=0).fit(X_train, y_train)
print(round(model.predict_proba(X_test)[:, 1].mean(), 3))
