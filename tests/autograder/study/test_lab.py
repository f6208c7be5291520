"""End-to-end tests of JupyterLab, as `riskclust study` starts it."""

import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import time
import uuid
from types import SimpleNamespace

import nbformat
import pytest

from autograder import practice
from autograder.paths import NOTEBOOKS
from autograder.study.exam_attempt import list_exam_attempts
from autograder.study.progress_store import ProgressStore
from tests.autograder.study.helpers import build_answer, build_fields, get_key

expect = pytest.importorskip("playwright.sync_api").expect

IMPORT = "from autograder import practice, progress"
TALL_OUTPUT_CODE = "print('line\\n' * 120)"
TIMEOUT_SECONDS = 120  # for a busy machine
expect.set_options(timeout=1000 * TIMEOUT_SECONDS)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    root = tmp_path_factory.mktemp("lab")
    # Another Python's kernel, under the usual name, must not be picked up.
    other_kernel = root / "jupyter" / "kernels" / "python3"
    other_kernel.mkdir(parents=True)
    spec = {"argv": ["no-such-python"], "display_name": "Another", "language": "python"}
    (other_kernel / "kernel.json").write_text(json.dumps(spec))
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    environment = os.environ | {
        "RISKCLUST_HOME": str(root),
        "RISKCLUST_PROGRESS": "",
        "JUPYTER_PATH": str(root / "jupyter"),
        "JUPYTER_DATA_DIR": str(root / "jupyter"),
        "JUPYTER_CONFIG_DIR": str(root / "jupyter"),
        "JUPYTER_RUNTIME_DIR": str(root / "runtime"),
        "JUPYTER_PORT": str(port),
        "IPYTHONDIR": str(root / "ipython"),
        "BROWSER": f'"{sys.executable}" -c "" %s',  # opens nothing
    }
    study_directory = root / "my lessons"
    command = [sys.executable, "-m", "autograder", "study", str(study_directory)]
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL) as server:
        try:

            def find_launch_page():
                assert server.poll() is None
                pages = (root / "runtime").glob("jpserver-*-open.html")
                return next((path for path in pages if "</html>" in path.read_text()), None)

            context = browser.new_context(viewport={"width": 1280, "height": 1000})
            context.set_default_timeout(1000 * TIMEOUT_SECONDS)
            page = context.new_page()
            page.goto(wait_until(find_launch_page).as_uri())
            yield SimpleNamespace(
                page=page,
                study_directory=study_directory,
                launch_url=find_launch_page().as_uri(),
                store=ProgressStore(root / "progress.sqlite"),
                rerun_command=lambda: subprocess.check_output(
                    command, env=environment, text=True, timeout=TIMEOUT_SECONDS
                ),
            )
            context.close()
        finally:
            server.terminate()


def open_lesson(page, name):
    """Open the notebook `name` without waiting for its kernel, so Run All is pressed early."""
    expect(page.locator(".jp-Notebook:visible")).to_be_visible()
    page.locator(".jp-DirListing-item", has_text=name).dblclick()
    return page.get_by_role("tabpanel", name=name)


def open_new_notebook(lab, name, *sources, added_indices=()):
    """Open a notebook of `sources`. The cells at `added_indices` get ids like a learner's cells."""
    cells = list(map(nbformat.v4.new_code_cell, sources))
    for index in added_indices:
        cells[index].id = str(uuid.uuid4())
    return open_cells(lab, name, cells)


def open_cells(lab, name, cells):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=kernel),
        lab.study_directory / f"{name}.ipynb",
    )
    lab.page.get_by_title("Refresh the file browser").first.click()
    return open_lesson(lab.page, name)


def run_all(notebook, selector=".rc"):
    notebook.get_by_role("toolbar").get_by_text("Run All Cells").click()
    expect(notebook.locator(selector).first).to_be_attached()
    expect(notebook.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)
    notebook.locator(".jp-Notebook").dispatch_event("wheel")  # which lets it be scrolled again


def restart_kernel(page, notebook):
    page.get_by_role("menuitem", name="Kernel", exact=True).click()
    page.locator('.lm-Menu [data-command="kernelmenu:restart-and-clear"]').click()
    page.locator(".jp-Dialog .jp-mod-accept").click()
    expect(notebook.locator(".rc")).to_have_count(0)
    expect(page.get_by_text("| Idle")).to_be_visible()


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def submit_answers(form, question, answers):
    for name, values in build_fields(question, answers).items():
        for box, value in zip(form.locator(f"[name={name}]").all(), values, strict=True):
            box.fill(value)
    form.get_by_role("button", name="Check").click()


def test_the_first_lesson_opens_trusted_and_a_second_command_finds_it(lab):
    expect(lab.page.get_by_role("heading", name="Start here")).to_be_visible()
    expect(lab.page.get_by_text("| Idle")).to_be_visible()
    expect(lab.page.get_by_title(re.compile("^Notebook trusted")).first).to_be_visible()
    expect(lab.page.locator(".jp-Dialog, .Toastify__toast")).to_have_count(0)
    assert "running there already" in lab.rerun_command()


def read_stored_position(lab, name):
    """Return the stored cell id and offset, or None while the workspace is being written."""
    for path in (lab.study_directory / ".riskclust" / "workspaces").glob("riskclust-positions*"):
        with contextlib.suppress(ValueError, KeyError):
            positions = json.loads(path.read_bytes())["data"]["riskclust-study:places"]
            return positions["tops"][name], positions["offsets"][name]
    return None


# It comes early, since JupyterLab opens again every notebook that was open.
@pytest.mark.thorough
def test_closing_the_tab_preserves_answers_marks_text_and_scroll_position(lab):
    sources = (IMPORT, TALL_OUTPUT_CODE, "practice('explain-cluster')", TALL_OUTPUT_CODE)
    notebook = open_new_notebook(lab, "01_closed", *sources)
    run_all(notebook)
    form, question = notebook.locator(".rc"), practice("explain-cluster")
    submit_answers(form, question, get_key(question))
    form.get_by_role("checkbox").first.check()
    form.get_by_role("button", name="Count my marks").click()
    expect(form).to_contain_text("2 of 5 marks")
    cell = nbformat.read(lab.study_directory / "01_closed.ipynb", as_version=4).cells[2].id
    form.evaluate("form => form.scrollIntoView()")
    window, top = (notebook.locator(".jp-Notebook"), notebook.locator(".jp-Cell").nth(2))
    offset = window.bounding_box()["y"] - top.bounding_box()["y"]
    wait_until(
        lambda: read_stored_position(lab, "01_closed.ipynb") == (cell, pytest.approx(offset, abs=1))
    )
    expected_y = pytest.approx(form.bounding_box()["y"], abs=2)
    form.locator("textarea").fill("My last words")
    context = lab.page.context
    lab.page.close()

    lab.page = context.new_page()
    lab.page.goto(lab.launch_url)
    notebook = lab.page.get_by_role("tabpanel", name="01_closed")
    expect(notebook.locator(".jp-Cell").nth(2)).to_be_in_viewport()
    for count in (7, 11):  # the kernel has kept running
        notebook.get_by_role("toolbar").get_by_text("Run All Cells").click()
        expect(notebook.locator(".jp-InputPrompt").nth(2)).to_have_text(f"[{count}]:")
        form = notebook.locator(".rc")
        expect(form.locator("textarea")).to_have_value("My last words")
        expect(form.get_by_role("checkbox").first).to_be_checked()
        expect(form).to_contain_text("2 of 5 marks")
        expect(form).to_be_in_viewport()
        wait_until(lambda: notebook.locator(".rc").bounding_box()["y"] == expected_y)


def scroll_and_wait(lab, notebook, name, cell_index):
    """Scroll a cell to 20 pixels above the window, and wait until that position is stored."""
    cell_id = nbformat.read(lab.study_directory / name, as_version=4).cells[cell_index].id

    def scroll_to_cell():
        notebook.locator(".jp-Notebook").dispatch_event("wheel")
        notebook.locator(".jp-WindowedPanel-outer").evaluate(
            "(window, offset) => window.scrollBy(0, offset + 20)", get_cell_y(notebook, cell_index)
        )
        return read_stored_position(lab, name) == (cell_id, pytest.approx(20, abs=2))

    wait_until(scroll_to_cell)


def get_cell_y(notebook, index):
    return notebook.locator(".jp-Notebook").evaluate(
        """(notebook, index) => notebook.querySelector(`[data-windowed-list-index="${index}"]`)
            ?.getBoundingClientRect().top - notebook.getBoundingClientRect().top""",
        index,
    )


@pytest.mark.thorough
def test_position_survives_a_second_tab_early_scrolling_and_the_lessons_end(lab):
    def is_at_end():
        cell_id, offset = read_stored_position(lab, name) or (None, 0)
        return cell_id == cells[-1].id and offset > 0

    name, index = "01_long.ipynb", 9
    texts = [f"## Section {number}" + "\n\nA line." * 8 for number in range(12)]
    cells = list(map(nbformat.v4.new_markdown_cell, [*texts, "The end"]))
    notebook = open_cells(lab, "01_long", cells)
    expect(notebook.locator(".jp-Cell")).to_have_count(len(cells))
    scroll_and_wait(lab, notebook, name, index)

    second_tab = lab.page.context.new_page()
    second_tab.goto(lab.launch_url)
    notebook = second_tab.get_by_role("tabpanel", name=name)
    wait_until(lambda: get_cell_y(notebook, index) == pytest.approx(-20, abs=2))
    assert "/workspaces/auto-" in second_tab.url
    notebook.locator(".jp-Notebook").hover()
    wait_until(lambda: second_tab.mouse.wheel(0, 9999) or is_at_end())

    # The wheel turns in every frame from the start, until the position first leaves the top.
    second_tab.add_init_script("""(function turnWheel() {
      const window = document.querySelector(".jp-Notebook .jp-WindowedPanel-outer");
      if (window?.scrollTop > 2000) return;
      window?.dispatchEvent(new WheelEvent("wheel", { bubbles: true }));
      window?.scrollBy(0, 1);
      requestAnimationFrame(turnWheel);
    })()""")
    second_tab.reload()
    expect(notebook.locator(".jp-Cell")).to_have_count(len(cells))
    wait_until(lambda: get_cell_y(notebook, len(cells) - 1) <= 0)
    second_tab.close()


def test_a_lessons_check_is_answered_from_the_keyboard(lab):
    page, notebook = lab.page, open_lesson(lab.page, "04_new_profiles_and_ties")
    run_all(notebook)
    form = notebook.locator('.rc:has([data-draft^="tie/"])').first
    form.get_by_label("Standardized profile, frequency").click()
    press_keys(page, "1", "Tab", *"-1/2", "Tab", *"5/4", "Tab", *"1.25", "Tab", "Space", "Enter")
    expect(form).to_contain_text("distance cannot choose")
    expect(form).to_contain_text("3 of 4 marks")

    cells = notebook.locator(".jp-Cell").count()
    press_keys(page, "Tab", "Tab", "d", "d", "Enter")  # on Hint; JupyterLab's D D deletes a cell
    expect(form).to_contain_text("Compare the squared distances exactly")
    assert notebook.locator(".jp-Cell").count() == cells

    press_keys(page, "Shift+Tab", "Shift+Tab", "ArrowRight", "ArrowRight", "Enter")
    expect(form).to_contain_text("4 of 4 marks")
    assert [a.credit for a in lab.store.list_attempts() if a.exercise == "tie"] == [0.75]

    # What is saved reopens as the static question, not as a dead widget.
    path = lab.study_directory / "04_new_profiles_and_ties.ipynb"
    copied = path.stat().st_mtime_ns
    press_keys(page, "ControlOrMeta+s")
    wait_until(lambda: path.stat().st_mtime_ns != copied and path.read_bytes().endswith(b"}\n"))
    assert b"Nearest center" in path.read_bytes()
    assert b"widget-view" not in path.read_bytes()


SLIDERS = {
    "01_scale_and_distance": "ArrowLeft",
    "03_why_the_mean": "ArrowLeft",
    "05_what_a_center_says": "ArrowRight",
    "08_choosing_k": "ArrowRight",
}


def read_explorer_code(lesson):
    """Return the code of `lesson` up to its first explorer, as one cell."""
    cells = nbformat.read(NOTEBOOKS / f"{lesson}.ipynb", as_version=4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    last = next(n for n, source in enumerate(code) if re.search(r"\bexplore\.\w+\(", source))
    return "\n".join(code[: last + 1])


@pytest.fixture(scope="module")
def explorers(lab):
    """The lessons' explorers by lesson, in one notebook, since a kernel is slow to start."""
    lessons = ["02_kmeans_by_hand", *SLIDERS]
    notebook = open_new_notebook(lab, "01_explorers", *map(read_explorer_code, lessons))
    run_all(notebook, ".widget-vbox")
    cells = notebook.locator(".jp-Cell")
    return {name: cells.nth(n).locator(".widget-vbox").first for n, name in enumerate(lessons)}


@pytest.mark.thorough
def test_lloyds_algorithm_steps_forward_and_back(explorers):
    explorer = explorers["02_kmeans_by_hand"]
    explorer.get_by_label("Start").select_option(label="ABC ∣ DEF")
    expect(explorer).to_contain_text("There are no centers yet")
    start = explorer.locator("img").get_attribute("src")
    for message in ("Each center is the mean", "the run has converged"):
        explorer.get_by_role("button", name="Next").click()
        expect(explorer).to_contain_text(message)
    expect(explorer.locator("tbody mjx-container[jax]").first).to_be_visible()
    expect(explorer.locator("img")).not_to_have_attribute("src", start)
    picture, table = (explorer.locator(tag).bounding_box() for tag in ("img", "table"))
    assert table["x"] >= picture["x"] + picture["width"]
    for _ in range(2):
        explorer.get_by_role("button", name="Back").click()
    expect(explorer.locator("img")).to_have_attribute("src", start)


@pytest.mark.thorough
@pytest.mark.parametrize(("lesson", "key"), SLIDERS.items())
def test_an_explorers_picture_and_working_follow_its_slider(lab, explorers, lesson, key):
    explorer = explorers[lesson]
    explorer.scroll_into_view_if_needed()
    picture, working = explorer.locator("img"), explorer.locator(".jp-RenderedMarkdown")
    expect(working.locator("mjx-container").first).to_be_visible()
    drawn, written = picture.get_attribute("src"), working.text_content()
    explorer.get_by_role("slider").first.press(key)
    expect(picture).not_to_have_attribute("src", drawn)
    expect(working.locator("mjx-container").first).to_be_visible()
    expect(working).not_to_have_text(written)
    expect(lab.page.locator(".jp-mod-multiSelected")).to_have_count(0)


@pytest.fixture(scope="module")
def practice_lesson(lab):
    lab.store.run_statements(build_answer("z-score", 0))  # so the drill begins there
    run_all(notebook := open_lesson(lab.page, "10_practice"))
    return notebook


@pytest.mark.thorough
def test_progress_is_loaded_from_a_file_and_saved_to_one(lab, practice_lesson, tmp_path):
    ProgressStore(tmp_path / "phone.sqlite").run_statements(build_answer("from-the-phone", 1))
    practice_lesson.get_by_label("Load a file").set_input_files(tmp_path / "phone.sqlite")
    expect(practice_lesson).to_contain_text("Loaded.")
    with lab.page.expect_download() as saved:
        practice_lesson.get_by_role("button", name="Save to a file").click()
    assert "from-the-phone" in [
        a.exercise for a in ProgressStore(saved.value.path()).list_attempts()
    ]


@pytest.mark.thorough
def test_a_candidate_corrects_a_slip_and_finishes_an_exam_across_a_restart(lab, practice_lesson):
    page, notebook = lab.page, practice_lesson
    drill, exam, progress = (notebook.locator(".rc").nth(index) for index in range(3))
    expect(progress).to_contain_text("Pick your exam")
    seed = re.search(r"version (\d+)", drill.text_content())[1]
    question = practice("z-score", int(seed))
    slip, answers = next(iter(question.build_slip_answers().items()))
    submit_answers(drill, question, answers)
    expect(drill.locator(".rc-wrong")).to_contain_text(slip.topic.reference)
    submit_answers(drill, question, get_key(question))
    expect(drill.locator(".rc-score.rc-correct")).to_be_visible()
    drill_page = drill.locator("form").get_attribute("data-draft")

    exam.get_by_label("Paper number").fill("7")
    exam.get_by_role("button", name="Start the exam").click()
    expect(exam.get_by_role("timer")).to_contain_text(re.compile(r"(30|2\d):\d\d left"))
    for number, item in enumerate(list_exam_attempts(lab.store)[0].items, 1):
        expect(exam).to_contain_text(f"Question {number} of 5")
        exam.get_by_role("radio").nth((item.correct_index + (number == 1)) % 5).check()
        expect(exam.get_by_label(f"Question {number}, answered")).to_be_visible()
        if number == 2:
            restart_kernel(page, notebook)
            run_all(notebook)
            expect(exam.get_by_role("radio").nth(item.correct_index)).to_be_checked()
            expect(
                drill.locator(f'[data-draft="{drill_page}"] .rc-score.rc-correct')
            ).to_be_visible()
        exam.get_by_role("button", name="Next" if number < 5 else "Hand in").dblclick()
    exam.get_by_role("button", name="Yes, hand it in").click()
    expect(exam).to_contain_text("4 of 5 right")
    exam.locator("summary.rc-wrong").click()
    expect(exam.locator("[open] .rc-mark")).to_be_visible()

    progress.get_by_role("button", name="Refresh").click()
    expect(progress).to_contain_text("4 of 5")
    expect(progress).to_contain_text("Not ready yet for SRM")
    expect(progress).to_contain_text(slip.name)
    progress.get_by_role("link", name=slip.name).click()
    expect(page).to_have_title(re.compile(slip.topic.lesson[:8]))


def test_a_check_in_code_counts_when_a_person_runs_it(lab):
    code = "from autograder import practice\npractice('centroid').check(center=(0, 1))"
    notebook = open_new_notebook(lab, "00_my_notes", code)
    notebook.locator(".jp-InputArea-editor").click()
    press_keys(lab.page, "Shift+Enter")
    expect(notebook).to_contain_text("Correct.")
    assert [a.credit for a in lab.store.list_attempts() if a.exercise == "centroid"][-1] == 1


def expect_notification(page, text):
    notification = page.locator(".Toastify__toast", has_text=text)
    expect(notification).to_be_in_viewport()
    return notification


@pytest.mark.thorough
def test_prose_in_a_code_cell_does_not_stop_run_all_and_errors_are_reported(lab):
    fails_next_time = 'runs = globals().get("runs", 0) + 1; 1 / (2 - runs)'
    sources = (
        IMPORT,
        "ask about this later",
        "practice('rmse')",
        TALL_OUTPUT_CODE,
        fails_next_time,
        "'after'",
    )
    page, notebook = lab.page, open_new_notebook(lab, "01_noted", *sources, added_indices=[1])
    run_all(notebook)
    expect_notification(page, "Is it a note?").get_by_role("button", name="Make it a note").click()
    expect(notebook.locator(".jp-RenderedMarkdown").first).to_contain_text("ask about this later")

    run_all(notebook)
    expect_notification(page, "ZeroDivisionError").get_by_role("button", name="Show me").click()
    error = notebook.locator(".jp-OutputArea-output", has_text="ZeroDivisionError")
    expect(error).to_be_in_viewport()
    expect(error).to_have_text("ZeroDivisionError: division by zero")


@pytest.mark.thorough
def test_dead_kernel_is_reported_and_input_is_preserved(lab):
    page = lab.page
    notebook = open_new_notebook(lab, "01_dying", IMPORT, "practice('territories')")
    run_all(notebook)
    notebook.locator(".jp-InputArea-editor").first.click()
    press_keys(page, "ControlOrMeta+End")
    page.keyboard.insert_text("; import os; os._exit(1)")
    press_keys(page, "ControlOrMeta+Enter")
    page.locator(".jp-Dialog .jp-mod-accept").click()
    notebook.locator(".jp-InputArea-editor").first.click()
    press_keys(page, "ControlOrMeta+a")
    page.keyboard.insert_text(IMPORT)
    notebook.locator("[name=z]").first.fill("-3/2")
    expect(notebook.get_by_text("Python has not answered")).to_be_in_viewport()
    expect_notification(page, "Python has stopped").get_by_role(
        "button", name="Run All Cells"
    ).click()
    page_name = notebook.locator("[data-draft]").get_attribute("data-draft")
    assert wait_until(lambda: lab.store.read_draft(page_name).get("z"))[0] == "-3/2"
    expect(notebook.locator("[name=z]").first).to_have_value("-3/2")


def read_sources(path):
    return [cell.source for cell in nbformat.read(path, as_version=4).cells]


def append_text(notebook, index, text):
    notebook.locator(".jp-InputArea-editor").nth(index).click()
    press_keys(notebook.page, "ControlOrMeta+End")
    notebook.page.keyboard.insert_text(text)


def save_and_wait(page, on_pressed=lambda: None):
    """Press Ctrl+S and wait for its checkpoint, which follows a successful manual save only."""
    with page.expect_response(lambda r: r.request.method == "POST" and "checkpoints" in r.url):
        press_keys(page, "ControlOrMeta+s")
        on_pressed()


@pytest.mark.thorough
def test_save_during_a_slow_autosave_is_not_a_conflict(lab):
    page, notebook = lab.page, open_new_notebook(lab, "01_slow", "1")
    run_all(notebook, ".jp-OutputArea-output")
    held, methods = [], []

    def hold_first_edit(route):
        methods.append(route.request.method)
        if "1 + 2" in (route.request.post_data or "") and not held:
            held.append((route, route.fetch()))
            methods.clear()
        else:
            route.continue_()

    def release_autosave():
        # A save that did not wait would have sent its first request before this one.
        page.evaluate("fetch('/api/contents/01_slow.ipynb', { method: 'HEAD' }).then(() => {})")
        assert methods == ["HEAD"]
        route, response = held[0]
        route.fulfill(response=response)

    with page.route(re.compile("api/contents/01_slow.ipynb"), hold_first_edit):
        append_text(notebook, 0, " + 2")
        wait_until(lambda: page.wait_for_timeout(100) or held)  # it is on disk, and unanswered
        page.keyboard.insert_text(" + 3")
        save_and_wait(page, release_autosave)
    assert read_sources(lab.study_directory / "01_slow.ipynb") == ["1 + 2 + 3"]


@pytest.mark.thorough
def test_change_on_disk_is_merged_and_autosave_continues(lab):
    sources = ("'there'", "'here'", "'both'", "'deleted there'", "'my note'")
    page, notebook = lab.page, open_new_notebook(lab, "01_merged", *sources, added_indices=[4])
    path = lab.study_directory / "01_merged.ipynb"
    run_all(notebook, ".jp-OutputArea-output")
    save_and_wait(page)
    on_disk = nbformat.read(path, as_version=4)
    on_disk.cells[0].source += " # disk"
    on_disk.cells[2].source += " # disk"
    on_disk.cells[3:] = [nbformat.v4.new_markdown_cell("The other tab's note")]
    held, url = [], re.compile("api/contents/01_merged.ipynb")
    page.route(url, lambda route: held.append(route))  # no save starts between these edits
    append_text(notebook, 1, " # tab")
    append_text(notebook, 2, " # tab")
    nbformat.write(on_disk, path)
    page.unroute(url)  # which continues the held requests
    expected = ["'there' # disk", "'here' # tab", "'both' # tab", "'both' # disk"]
    expected += ["The other tab's note", "'my note'"]
    save_and_wait(page)
    expect(notebook).to_contain_text("The other tab's note")
    assert read_sources(path) == expected

    append_text(notebook, 0, " again")
    wait_until(lambda: b"again" in path.read_bytes())
    save_and_wait(page)
    assert read_sources(path) == [f"{expected[0]} again", *expected[1:]]


@pytest.mark.thorough
def test_dollar_amounts_in_a_note_are_text_and_formulas_are_typeset(lab):
    texts = ["$5 or $6", "5$ or 6$", "$5-$6 for df$x and df$y"]
    notes = [*texts, "It is $5, or `$6` if $x^2 = 4$ and $2y$ is odd"]
    cells = list(map(nbformat.v4.new_markdown_cell, notes))
    rendered = open_cells(lab, "01_dollars", cells).locator(".jp-RenderedMarkdown")
    expect(rendered.last.locator("mjx-container")).to_have_count(2)
    expect(rendered.last).to_contain_text("It is $5, or $6 if")
    assert [text.strip() for text in rendered.all_text_contents()[:-1]] == texts
