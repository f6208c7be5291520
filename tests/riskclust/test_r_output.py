import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import riskclust as rc
from riskclust.r_output.clusters import format_cluster_sizes
from tests.riskclust.helpers import TERRITORIES, for_both_number_types, make_blobs

TABLES = {
    "named": pd.DataFrame(TERRITORIES, list("ABCDEF"), ["frequency", "severity"]),
    "plain": make_blobs(130, 2, 3),
    "wide": pd.DataFrame(make_blobs(60, 14, 12)).add_prefix("feature").rename(index="row{}".format),
    "scales": make_blobs(40, 5, 3) * [1e-7, 1e-3, 1e3, 1e8, 1e13],
    "round": np.array([[0, 1e5], [4, 3e5], [100, 1e9]]),
}
KS = {"named": 2, "plain": 3, "wide": 12, "scales": 3, "round": 2}

SCRIPT = """
x <- read.csv("{name}.csv", row.names = 1)
if ({bare}) x <- unname(as.matrix(x))
print(kmeans(x, x[1:{k}, ], iter.max = 100, algorithm = "Lloyd"))
cat("\\f")
"""


needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")


def capture_r_output(script, directory):
    (directory / "print.R").write_text(script, encoding="utf-8")
    printed = subprocess.check_output(["Rscript", "--vanilla", "print.R"], cwd=directory, text=True)
    return printed.split("\f")[:-1]


@needs_r
def test_matches_r_character_for_character(tmp_path):
    script, printouts = "", []
    for name, Z in TABLES.items():
        pd.DataFrame(Z).to_csv(tmp_path / f"{name}.csv")
        script += SCRIPT.format(name=name, k=KS[name], bare=int(isinstance(Z, np.ndarray)))
        printouts.append(rc.printout(Z, rc.kmeans(Z, centers=Z[: KS[name]])) + "\n")
    assert printouts == capture_r_output(script, tmp_path)


@needs_r
def test_tree_printout_matches_r_for_each_command(tmp_path):
    script, printouts = "", []
    for n in (3, 5, 10, 11, 100):
        Z = make_blobs(n, 4, 3)
        names = [f"row{i}" for i in range(n)] if n % 2 else None
        pd.DataFrame(Z, names).to_csv(tmp_path / f"{n}.csv")
        script += f'x <- as.matrix(read.csv("{n}.csv", row.names = 1))\n'
        script += "" if names else "x <- unname(x)\n"
        trees = {f'dist(x), "{m}"': rc.linkage(Z, m) for m in ("single", "complete", "average")}
        trees['dist(x)^2, "centroid"'] = rc.linkage(Z, "centroid")
        trees["as.dist(1 - cor(t(x)))"] = rc.linkage(distances=rc.correlation_distances(Z))
        for arguments, tree in trees.items():
            script += f"hc <- hclust({arguments})\n"
            sizes = format_cluster_sizes(np.bincount(tree.cut(3)))
            session = f"{rc.tree_printout(tree, 3, names)}\n> table(cutree(hc, 3))\n{sizes}\n"
            for exchange in session.split("> ")[1:]:
                command, _, answer = exchange.partition("\n")
                script += f'{command}\ncat("\\f")\n'
                printouts.append(answer)
    assert printouts == capture_r_output(script, tmp_path)


@for_both_number_types
def test_tree_printout_of_five_rows(number_type):
    tree = rc.linkage(number_type([2, 5, 9, 14, 20]))
    assert rc.tree_printout(tree, 2, "PQRST").splitlines()[2:] == [
        "[1,]   -1   -2",
        "[2,]   -3   -4",
        "[3,]   -5    2",
        "[4,]    1    3",
        "> hc$height",
        "[1]  3  5 11 18",
        "> cutree(hc, k = 2)",
        "P Q R S T ",
        "1 1 2 2 2 ",
    ]
    with pytest.raises(ValueError, match="row_names must have length 5; got 2"):
        rc.tree_printout(tree, 2, "PQ")


@for_both_number_types
def test_printout_of_the_territories(number_type):
    text = rc.printout(
        number_type(TERRITORIES), [0, 0, 0, 1, 1, 1], names=["f", "s"], row_names="ABCDEF"
    )
    lines = repr(text).splitlines()
    assert lines[3:6] == [
        "           f          s",
        "1 -0.6666667 -0.6666667",
        "2  1.3333333  0.6666667",
    ]
    assert lines[8:10] == ["A B C D E F ", "1 1 1 2 2 2 "]
    assert " (between_SS / total_SS =  76.5 %)" in lines
