"""The `riskclust review` command."""

import contextlib

import click

from autograder.cli.terminal import (
    confirm_upload,
    explain_publish_errors,
    find_course_directory,
    print_lines,
    remove_outdated_outputs,
    unconfined_option,
)
lazy from autograder.course.commands.decisions import open_decision_service
lazy from autograder.course.reports.revision import are_outputs_current
lazy from autograder.review.screen import MarkingScreen
lazy from autograder.review.server import check_port, serve_screen


@click.command("review")
@click.argument("name")
@click.option("--no-launch", is_flag=True, help="Print the address, and do not open it.")
@click.option(
    "--port", type=click.IntRange(0, 65_535), default=0, metavar="N", help="By default, a free one."
)
@unconfined_option
def run_review(name: str, no_launch: bool, port: int, unconfined: bool) -> None:
    """Open the marking screen for the assignment NAME, in a browser.

    Mark written answers, accept typed ones, settle reviews, and drop or give a question. Each
    decision is kept at once. The table, the feedback and the upload are written when you finish.
    """
    check_port(port)
    service = open_decision_service(find_course_directory(), name, unconfined=unconfined)
    screen = MarkingScreen(service)
    if (needs_grading := service.needs_grading()) or not are_outputs_current(service.paths):
        if needs_grading:
            print_lines("Grading the work that has changed.")
        else:
            print_lines(
                "The table, the feedback and the upload lack some decisions. Writing them again."
            )
        screen.write_outputs()
        screen.reload_sections()
    if not any(submission.files for submission in service.sheet.submissions.values()):
        print_lines(f"No work is in yet. To take it in: riskclust grade {service.name} DOWNLOAD")

    remove_outdated_outputs()  # now, as this command may run for hours

    def print_address(address: str) -> None:
        print_lines(
            f"Marking {service.name} at {address}", "To end, choose Finish or press Ctrl+C here."
        )

    serve_screen(screen, print_address, not no_launch, port)
    if screen.has_stale_outputs:
        with explain_publish_errors(service.name):
            screen.write_outputs()
    with contextlib.suppress(OSError):  # the terminal may have been closed
        print_lines(*screen.describe_summary())
        confirm_upload(screen.summary, service.publish_outputs)
