import subprocess
import sys

from riskclust.progress import track_progress


def test_a_quick_loop_shows_nothing(capsys):
    assert list(track_progress(range(3), "Quick")) == [0, 1, 2]
    assert capsys.readouterr().err == ""


def test_a_long_run_shows_one_bar_for_the_outermost_loop(monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)  # tqdm reads it once, when it loads
    code = "from riskclust import elbow, progress; progress.DELAY_SECONDS = 0\n"
    code += "print(elbow([1, 2, 4, 8]).ks)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8")
    assert result.stdout.strip() == "[1 2 3 4]"
    assert "Values of K" in result.stderr and "Restarts" not in result.stderr
