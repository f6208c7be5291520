"""Results formatted as R prints them, which is how exams show them."""
