-- A progress record in format 1. Every later release must open it, so never change it.
PRAGMA user_version = 1;
CREATE TABLE answers (
    exercise TEXT NOT NULL, version TEXT NOT NULL, step TEXT NOT NULL,
    time REAL NOT NULL, credit REAL NOT NULL, slip TEXT, slip_name TEXT, slip_lesson TEXT,
    PRIMARY KEY (exercise, version, step));
CREATE TABLE exams (
    id INTEGER PRIMARY KEY, seed INTEGER NOT NULL, paper TEXT NOT NULL,
    started REAL NOT NULL, deadline REAL NOT NULL, handed_in REAL);
CREATE TABLE choices (
    exam INTEGER NOT NULL, number INTEGER NOT NULL, option INTEGER NOT NULL,
    PRIMARY KEY (exam, number));
INSERT INTO answers VALUES
    ('tie', '0123456789abcdef', 'z', 1700000000, 0.25, NULL, NULL, NULL),
    ('tie', '0123456789abcdef', 'd2', 1700000000, 0.5, NULL, NULL, NULL),
    ('tie', '0123456789abcdef', 'nearest', 1700000000, 0,
        'one-center-in-a-tie', 'Named one center in a tie', '04_new_profiles_and_ties'),
    ('retired', 'fedcba9876543210', '*', 1700000200, 0,
        'total', 'Took the total', '02_kmeans_by_hand');
INSERT INTO exams VALUES (1, 7, '[{
    "exercise": "retired", "givens": {"points": [2, 6]}, "title": "A center",
    "lesson": "02_kmeans_by_hand", "topic": "K-means by hand",
    "prompt": "A cluster holds $2$ and $6$.", "alt": "Two points", "ask": "Its center",
    "options": [
        {"text": "$4$", "why": "", "slip": null},
        {"text": "$8$", "why": "That is the total.",
         "slip": ["total", "Took the total", "02_kmeans_by_hand"]},
        {"text": "$2$", "why": "That is the least.", "slip": null},
        {"text": "$6$", "why": "That is the greatest.", "slip": null},
        {"text": "$12$", "why": "That is the product.", "slip": null}],
    "right": 0, "solution": "Halve the total."}]', 1700000100, 1700000400, 1700000200);
INSERT INTO choices VALUES (1, 0, 1);
