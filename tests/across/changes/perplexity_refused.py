"""`TSNE` refuses a perplexity that is not below the number of rows.

releases: 1.1.1,1.1.2
kind: exception
cause: TSNE._check_params_vs_input or TSNE.fit_transform
chosen: after
"""

from sklearn.datasets import load_iris
from sklearn.manifold import TSNE

print(TSNE(random_state=0).fit_transform(load_iris().data[:20]).shape)
