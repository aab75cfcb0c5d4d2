"""A split that looks fine, until the probe is told which column holds the patients.

Compare `probe run` with `probe run --groups patient`. It needs pandas.
"""

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

# Five visits of each of 40 patients. The outcome is a coin toss, so 0.5 is all there is to get.
random = np.random.default_rng(0)
patient = np.repeat(np.arange(40), 5)
measured = random.normal(size=(40, 3))[patient] + random.normal(scale=0.1, size=(200, 3))
visits = pd.DataFrame(measured, columns=["pulse", "weight", "pressure"])
visits = visits.assign(patient=patient, ill=random.integers(2, size=40)[patient])

visits = visits.drop(columns="patient")
y = visits.pop("ill")
X_train, X_test, y_train, y_test = train_test_split(visits, y, random_state=0)
print(KNeighborsClassifier(1).fit(X_train, y_train).score(X_test, y_test))
