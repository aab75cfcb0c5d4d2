"""k-means++ draws its first centre by `sample_weight`, and so uses other random numbers.

releases: 1.2.2,1.3.0
kind: other random numbers
cause: _kmeans_plusplus
chosen: after
"""

from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

X, y = load_digits(return_X_y=True)
print(adjusted_rand_score(y, KMeans(10, n_init=1, random_state=0).fit_predict(X)))
