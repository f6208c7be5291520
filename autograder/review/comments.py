"""The Comments section, which edits a reusable comment for every student who has it."""

from typing import Any

from autograder.course.scoring.marking_sheet import Comment
from autograder.review.section import InputValues, ListRow, ScreenSection, attach_errors_to_input


class CommentsSection(ScreenSection[Comment]):
    """Lists the comments, oldest first."""

    name, title = "comments", "Comments"

    def load_items(self) -> dict[str, Comment]:
        return {comment.id: comment for comment in self.sheet.list_comments()}

    def build_row(self, item: Comment) -> ListRow:
        return ListRow(self.masker.mask_comment(item), badge=str(item.uses.total()))

    def get_state(self, item: Comment) -> object:
        return item.text

    def get_initial_inputs(self, item: Comment) -> InputValues:
        return {"text": item.text} if self._is_editable(item) else {}

    def _is_editable(self, item: Comment) -> bool:
        """Return False if the comment contains a masked name, which its input would reveal."""
        return self.masker.mask_comment(item) == item.text

    def build_context(self, item: Comment) -> dict[str, Any]:
        uses = {key: count for key, count in item.uses.items() if key in self.sheet.cells}
        return {"uses": uses, "is_editable": self._is_editable(item)}

    def submit_inputs(self, item: Comment, inputs: InputValues) -> None:
        with attach_errors_to_input("text"):
            self.service.save_comment(inputs.get("text") or item.text, item.id)
