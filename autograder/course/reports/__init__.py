"""The outputs of grading: the table, the class report, feedback and the upload."""
