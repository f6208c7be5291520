"""The "which of I, II and III" exercises: one pool of statements for each topic."""
