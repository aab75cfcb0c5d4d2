"""The sign of each component of `PCA` follows the component, and no longer the data.

releases: 1.4.2,1.5.0
kind: convention
cause: PCA._fit_full
chosen: after
"""

from sklearn.datasets import load_wine
from sklearn.decomposition import PCA

print(PCA(8).fit_transform(load_wine().data)[0].round(3))
