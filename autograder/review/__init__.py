"""The marking screen. It displays what `course.commands.marking` lists, and has no marking rule."""
