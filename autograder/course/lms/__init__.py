"""Learning management systems: exports, downloads, and matching files to students."""
