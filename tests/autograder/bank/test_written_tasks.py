"""A written task asks for everything that its rubric marks, and R could print its output."""

import re
from itertools import combinations

import pytest

from autograder.bank import BANK
from tests.autograder.bank.helpers import get_question, get_step_kinds
from tests.riskclust.test_r_output import capture_r_output, needs_r

PLAIN = "who knows no statistics"

# For each rubric line in order, the words of the step's label that ask for it. Hints do not count,
# because an assignment and a mock exam show none.
REQUESTS = {
    ("advise-segments", "memo"): [
        "what the percentage measures",
        "why you stop",
        "untested",
        PLAIN,
    ],
    ("advise-tree", "memo"): ["Advise", "how the method works", "why the two trees differ", PLAIN],
    ("advise-stability", "memo"): ["what to do next", "why the check matters", "figures", PLAIN],
    ("advise-inputs", "memo"): ["units", "largest values", "correlations", PLAIN],
    ("advise-scaling", "memo"): ["Explain your choice", "would lead", "the other choice", PLAIN],
    ("explain-components", "meaning"): ["what a component is", "first two measure", "score high"],
    ("explain-components", "advice"): ["Use the output", "drawback", "how you would test"],
    ("components-or-clusters", "memo"): ["each method gives", "figures", "% measures", "drawback"],
    ("territory-leak", "explanation"): ["why the gain", "which territories", "is not evidence"],
    ("manager-memo", "memo"): ["Advise", "the tests", "the resampling", "a limit or a next step"],
    ("explain-methods", "advice"): ["Recommend", "new policies", "drawback", "other would offer"],
    ("explain-validation", "advice"): ["how large", "how sure", "cost", "next step"],
    ("explain-k", "reply"): ["manager's rule", "WCSS figures", "silhouette", "practical check"],
    ("explain-cluster", "description"): ["original units", "size", "caution", "Describe"],
    ("explain-restarts", "reply"): ["why the runs differ", "proposal", "advise", "guarantee"],
}


@pytest.mark.parametrize("id", [id for id in BANK if "written" in get_step_kinds(id)])
def test_label_requests_each_rubric_line(id):
    for step in get_question(id, None).steps:
        if step.field.kind == "written":
            requests = REQUESTS[id, step.field.name]
            assert len(requests) == len(step.rubric)
            assert [words for words in requests if words not in step.field.label] == []


def get_printout(id, seed):
    return re.search(r"```\w*\n(.*?)\n```", get_question(id, seed).prompt, re.DOTALL)[1]


def format_r_vector(values):
    return f"c({', '.join(str(float(value)) for value in values)})"


def strip_lines(text):
    return [line.rstrip() for line in text.splitlines() if line.strip()]


@needs_r
def test_r_reproduces_each_pair_of_cutree_tables(tmp_path):
    """Build four clusters with the printed sizes, and let each pair in turn be the closest."""
    script, printed = "", []
    for seed in range(40):
        tables = re.split(r"> .*\n", get_printout("advise-tree", seed))[1:]
        for linkage, three, four in [("complete", *tables[:2]), ("average", *tables[2:])]:
            printed.append(strip_lines(three) + strip_lines(four))
            for first, second in combinations(range(4), 2):
                positions = [0, 100, 300, 700]
                positions[second] = positions[first] + 1
                script += f"""
                    x <- rep({format_r_vector(positions)}, {format_r_vector(four.split()[4:])})
                    tree <- hclust(dist(x), "{linkage}")
                    print(table(cutree(tree, k = 3))); print(table(cutree(tree, k = 4))); cat("\\f")
                """
    possible = [strip_lines(output) for output in capture_r_output(script, tmp_path)]
    for index, tables in enumerate(printed):
        assert tables in possible[6 * index : 6 * index + 6]


@needs_r
def test_r_reproduces_cross_tables_and_correlation_matrices(tmp_path):
    script, printed = 'features <- c("mileage", "hours", "value")\n', []
    for seed in range(40):
        counts = get_question("advise-stability", seed).given["counts"]
        r = get_question("advise-inputs", seed).given["r"]
        correlations = format_r_vector([1, r[0], r[1], r[0], 1, r[2], r[1], r[2], 1])
        script += f"""
            counts <- {format_r_vector(counts.ravel())}
            first <- rep(rep(1:3, each = 3), counts); second <- rep(rep(1:3, 3), counts)
            print(table(first, second)); cat("\\f")
            target <- matrix({correlations}, 3, dimnames = list(features, features))
            x <- poly(1:50, 3) %*% chol(target)
            print(round(cor(x), 2)); cat("\\f")
        """
        for id in ("advise-stability", "advise-inputs"):
            printed.append(strip_lines(re.split(r"> .*\n", get_printout(id, seed))[-1]))
    assert printed == [strip_lines(output) for output in capture_r_output(script, tmp_path)]
