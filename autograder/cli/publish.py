"""The commands that build notebooks, the site, slides and worksheets."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from riskclust.errors import UserError
lazy from autograder.course.assignments.catalog import Catalog, report_exercise_errors
lazy from autograder.course.course_files import find_enclosing_course
lazy from autograder.marking.question import Question
lazy from autograder.publish import lessons
lazy from autograder.publish.build import build_lesson
lazy from autograder.publish.compare import find_first_difference
lazy from autograder.publish.exercises import render_exercise_deck, render_worksheet
lazy from autograder.publish.live import build_live_runtime
lazy from autograder.publish.output_files import write_new_files, write_site
lazy from autograder.publish.packages import SITE_PACKAGES, fetch_packages
lazy from autograder.publish.site import build_site
lazy from autograder.publish.typeset import typeset_pages

_FILE = click.Path(dir_okay=False, path_type=Path)
_seed_option = click.option(
    "--seed", type=int, help="Draw new numbers; one seed always draws the same."
)
_force_option = click.option("--force", is_flag=True, help="Replace a file that is already there.")


@click.command("build")
@click.argument("names", nargs=-1)
@click.option("--check", is_flag=True, help="Write nothing; fail if a notebook is out of date.")
def build_lessons(names: tuple[str, ...], check: bool) -> None:
    """Rebuild the lessons from their sources in notebooks/src.

    NAMES picks lessons by the start of their names, such as 02.
    """
    stale_names = []
    for lesson in lessons.find_lessons(*names):
        if skip_reason := lesson.get_unavailable_reason():
            click.echo(f"{lesson.name}: skipped, as {skip_reason}")
        elif not check:
            lesson.save_build(build_lesson(lesson))
            click.echo(f"{lesson.name}: built")
        elif difference := find_first_difference(
            lesson.load_build(), build_lesson(lesson, all_frames=False)
        ):
            stale_names.append(lesson.name)
            click.echo(f"{lesson.name}: {difference}")
        else:
            click.echo(f"{lesson.name}: up to date")
    if stale_names:
        raise UserError(f"Out of date. Run: riskclust build {' '.join(stale_names)}")


@click.command("publish")
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
def publish_site(out: Path) -> None:
    """Write the course into OUT as a site with slides.

    On any web host its checks are marked in the browser. From disk it is for reading.
    """
    click.echo("Making the site. The first time takes a minute or two.")
    fetch_packages(SITE_PACKAGES)
    write_site(out, build_site(lessons.find_lessons(), build_live_runtime()))
    click.echo(f"Open {out / 'index.html'} to read it. To have answers marked, put the folder on")
    click.echo("a web host, or run `python -m http.server` in it.")


@click.command("slides")
@click.argument("id")
@_seed_option
@click.option("--out", type=_FILE, help="The file to write.  [default: ID-SEED-slides.html]")
@_force_option
def write_slides(id: str, seed: int | None, out: Path | None, force: bool) -> None:
    """Make an exercise into a step-by-step deck."""
    with _load_questions([id], seed) as (question,):
        page = render_exercise_deck(question)
    _save_pages({out or _build_default_path(id, seed, "slides"): page}, force)


@click.command("worksheet")
@click.argument("ids", nargs=-1, required=True)
@_seed_option
@click.option("--title", default="K-means for insurance risk", help="The heading of the sheet.")
@click.option("--out", type=_FILE, help="The file to write.  [default: ID-SEED-worksheet.html]")
@_force_option
def write_worksheet(
    ids: tuple[str, ...], seed: int | None, title: str, out: Path | None, force: bool
) -> None:
    """Make exercises into a worksheet, with a separate answer key.

    Name an exercise twice for two versions of it.
    """
    out = out or _build_default_path(ids[0], seed, "worksheet")
    paths = {out: False, out.with_stem(f"{out.stem}-key"): True}
    with _load_questions(ids, seed) as questions:
        pages = {
            path: render_worksheet(questions, seed, title, key=key) for path, key in paths.items()
        }
    _save_pages(pages, force)


@contextmanager
def _load_questions(ids: Sequence[str], seed: int | None) -> Iterator[list[Question]]:
    """Yield a question for each of `ids`, which may name the enclosing course's exercises.

    Each repetition of an id uses the next seed.
    """
    catalog, questions = Catalog(find_enclosing_course()), []
    for index, id in enumerate(ids):
        exercise, repeat_count = catalog.find_exercise(id), ids[:index].count(id)
        with report_exercise_errors(f"The exercise {id} failed", exercise):
            question_seed = (seed or 0) + repeat_count if repeat_count else seed
            questions.append(exercise.question(question_seed))
    with report_exercise_errors("The page failed"):  # figures are rendered in the caller's block
        yield questions


def _build_default_path(id: str, seed: int | None, kind: str) -> Path:
    return Path(f"{id}-{kind}.html" if seed is None else f"{id}-{seed}-{kind}.html")


def _save_pages(pages: dict[Path, str], force: bool) -> None:
    if invalid_paths := [path for path in pages if path.suffix.lower() not in (".html", ".htm")]:
        raise UserError(
            f"{invalid_paths[0]} must end in .html. For a PDF, print it from a browser."
        )
    final_pages = typeset_pages({str(path): page for path, page in pages.items()})
    write_new_files({Path(name): page.encode() for name, page in final_pages.items()}, force=force)
    for path in pages:
        click.echo(f"Wrote {path}")


COMMANDS: list[click.Command] = [publish_site, write_slides, write_worksheet, build_lessons]
