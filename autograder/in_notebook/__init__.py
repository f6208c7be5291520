"""The code that runs in a student's own Jupyter. Released notebooks embed this package.

It imports only `autograder.parser`, IPython and the standard library of Python 3.10.
"""
