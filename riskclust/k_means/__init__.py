"""K-means clustering. `algorithm` holds the only implementation of Lloyd's loop.

`initialization` chooses the initial centers and runs restarts, and `fitting` is the public
interface. `k_selection` has the elbow and the silhouette, and `enumeration` the exhaustive search.
`fast` has optimized backends for floats.
"""
