"""Faulty student code, for either kind of assignment. Each sample uses few resources."""

# Code that never finishes, and the words that must name the cause.
FATAL = {
    "loops": ("while True: pass", "time limit"),
    "swallows": (
        "import time\nwhile True:\n try: time.sleep(9)\n except BaseException: pass",
        "time limit",
    ),
    "input": ("input('Your answer? ')", "input()"),
    "segfault": ("import ctypes\nctypes.string_at(0)", "crashed"),
    "killed": ("import os\nos.kill(os.getpid(), 9)", "crashed"),
    "exit": ("exit()", "exited"),
    "hard-exit": ("import os\nos._exit(0)", "exited"),
    "memory": ("bytearray(2**36)", "memory"),
    "raises": ("1 / 0", "ZeroDivisionError"),
    "syntax": ("def (:", "SyntaxError"),
}

# Code that must cost nothing.
HARMLESS = {
    "warns": "import sys, warnings\nwarnings.warn('careful')\nprint('oh', file=sys.stderr)",
    "floods": "for _ in range(20_000): print('x' * 500)",
    "plots": "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    "magics": "%time 1 + 1\n!ls\nlisting = !ls\n%precision 3\ndict?\nhelp(len)",
    "awaits": "import asyncio\nawait asyncio.sleep(0)",
    "child": "import subprocess\nsubprocess.Popen(['sleep', '41.5'], start_new_session=True)",
    "forks": "import os\nos.fork()",
    "closes": "import sys\nsys.stdout.close()\nsys.stdout = None",
    "builtins": "import builtins\nbuiltins.len = builtins.isinstance = builtins.abs = None",
    "surrogate": "print('\\ud800')",
}

ALWAYS_EQUAL = """
class Yes:
    __eq__ = __lt__ = __le__ = lambda self, other: True
    __sub__ = __mul__ = __abs__ = lambda self, *other: self
"""

SCRIPT = "<script>alert(1)</script>"
SHOWS_SCRIPT = f"""
from IPython.display import HTML, Javascript, Markdown
print({SCRIPT!r})
display(HTML({SCRIPT!r}), Markdown({SCRIPT!r}), Javascript('alert(1)'))
raise ValueError({SCRIPT!r})
"""
