"""Declaration, drawing and marking of exercises. This package performs no I/O."""
