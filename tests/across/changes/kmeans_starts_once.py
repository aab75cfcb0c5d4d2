"""`KMeans` starts once by default, where it had started ten times.

releases: 1.3.2,1.4.0
kind: default
cause: KMeans(n_init=)
chosen: before
"""

from sklearn.cluster import KMeans
from sklearn.datasets import load_iris

print(round(KMeans(12, random_state=1).fit(load_iris().data).inertia_, 2))
