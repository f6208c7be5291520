"""Computes results from automatic marks, decisions and the late policy, without I/O."""
