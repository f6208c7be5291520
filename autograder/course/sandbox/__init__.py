"""Runs cells under limits. No module here may import the bank: student code shares the process.

In the grader: `availability`, `sandboxes`, `session` and `visibility`.
In the student's process: `kernel`, with `cells`, `shell`, `guard`, `equality`, `libraries`,
`path_fallback` and `colab`.
To start a kernel: `standalone` when unconfined, and otherwise the package `linux`.
"""
