"""The answer parser: typed text and Python values to bounded JSON. It holds no answer key.

Released notebooks embed this package, so it imports only the standard library of Python 3.10 and,
inside a function, numpy.
"""
