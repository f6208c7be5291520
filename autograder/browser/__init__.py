"""The study screens on a web page: Python in a worker, and progress in the browser's storage."""
