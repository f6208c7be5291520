"""One module or subpackage for each system. Only `lms.registry` imports them."""
