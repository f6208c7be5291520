"""Notebook output: equations and tables (`show`), plots (`plot`) and widgets (`explore`).

`sketch` draws exercises' figures without matplotlib, which the browser lacks. It shares `style` and
`geometry` with `plot`. `portfolio` has the plots that need pandas.

Import the module that you need: `from riskclust.display import plot, show`. Cluster labels are
0-based in arguments and 1-based in output.
"""
