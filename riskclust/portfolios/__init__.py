"""Analysis of a user's own table. This package imports pandas.

`portfolio` holds the table, after `features` has checked its columns. `comparison` tests whether
clusters improve one of the `models`, and `stability` whether resampled rows give the same clusters.
"""
