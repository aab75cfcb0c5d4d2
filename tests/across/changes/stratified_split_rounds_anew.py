"""A stratified `train_test_split` divides before it multiplies, and so rounds differently.

releases: 0.24.2,1.0.0
kind: rounding
cause: _approximate_mode
chosen: after
"""

import numpy as np
from sklearn.model_selection import train_test_split

for rows in range(20, 60):
    y = np.arange(rows) % 7 // 3
    train_test_split(np.arange(rows), stratify=y, test_size=0.3, random_state=0)
