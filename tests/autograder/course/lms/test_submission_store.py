import stat
import unicodedata
import zipfile
from dataclasses import replace

import pytest

from autograder.course.lms import download
from autograder.course.lms.submission_metadata import METADATA_FILE, SubmissionMetadata
from autograder.course.roster import Student
from tests.autograder.course.helpers import (
    CANVAS,
    MOODLE,
    VERSION_1,
    build_worksheet,
    parse_export_text,
    write_file,
    write_zip,
)
from tests.autograder.course.lms.helpers import store_download

STUDENTS = [
    Student("007", "Student", "One", "one@example.edu", lms_id="901"),
    Student("s2", "Student", "Two", "two@example.edu"),
    Student("903", "Étudiant", "Three_3"),
]


@pytest.fixture
def import_download(tmp_path):
    def import_files(files, students=STUDENTS, sheet=None, per_student=False):
        source = write_zip(tmp_path / "download.zip", files) if isinstance(files, dict) else files
        root = tmp_path / "course"
        return store_download(
            root, source, students, sheet and parse_export_text(sheet), per_student
        )

    return import_files


@pytest.fixture
def read_stored(tmp_path):
    def read_files(directory="submitted"):
        root = tmp_path / "course" / directory
        files = [path for path in root.rglob("*") if path.is_file() and path.name != METADATA_FILE]
        return {path.relative_to(root).as_posix(): path.read_text() for path in files}

    return read_files


def read_metadata(tmp_path, student):
    return SubmissionMetadata.read(tmp_path / "course" / "submitted" / student / "hw")


@pytest.mark.parametrize(
    ("name", "expected_path"),
    [
        ("onestudent_901_5001_hw.ipynb", "007/hw/hw.ipynb"),
        ("submissions/onestudent_LATE_901_5001_hw-1.ipynb", "007/hw/hw-1.ipynb"),
        ("onestudent_901_5001_CON.ipynb", "007/hw/_CON.ipynb"),
        ("s2/aux/notes./nul", "s2/hw/_aux/notes_/_nul"),
        (f"s2/{'a' * 300}.ipynb", f"s2/hw/{'a' * 94}.ipynb"),
        ("twostudent_902_5002_assignsubmission_file_hw.ipynb", None),
        ("onestudent_901_text.html", "007/hw/text.html"),
        ("twostudent_902_5002_hw (1).ipynb", "s2/hw/hw (1).ipynb"),
        ("three_3étudiant_903_5003_hw.ipynb", "903/hw/hw.ipynb"),
        ("twostudent_902_5002_x_901_1_hw.ipynb", "s2/hw/x_901_1_hw.ipynb"),
        ("twostudent_902_5002_Student One_41_assignsubmission_file_hw.ipynb", None),
        ("Student Two_42_assignsubmission_file/hw.ipynb", "s2/hw/hw.ipynb"),
        ("Student Two_42_assignsubmission_file_/code/hw.ipynb", "s2/hw/code/hw.ipynb"),
        ("Student Two_42_assignsubmission_file_hw.ipynb", "s2/hw/hw.ipynb"),
        ("Student Two_42_assignsubmission_file_x_41_assignsubmission_file_hw.ipynb", None),
        ("Student Two_42_assignsubmission_file_x_901_1_hw.ipynb", "s2/hw/x_901_1_hw.ipynb"),
        ("Student Two_42_assignsubmission_file/timestamp.txt", "s2/hw/timestamp-1.txt"),
        ("submitted/007/hw/timestamp.txt", "007/hw/timestamp.txt"),
        ("work\\S2\\hw.ipynb", "s2/hw/hw.ipynb"),
        ("s2_final.ipynb", "s2/hw/s2_final.ipynb"),
    ],
)
def test_file_is_stored_under_its_submitter(
    import_download, read_stored, tmp_path, name, expected_path
):
    stored = import_download({name: "work", "__MACOSX/._hw": "", ".DS_Store": ""})
    student = expected_path.partition("/")[0] if expected_path else "s2"
    assert (stored.students, stored.notes) == ({student}, [])
    assert expected_path is None or read_stored() == {expected_path: "work"}
    assert read_metadata(tmp_path, student).owner_reason is None
    assert read_metadata(tmp_path, student).is_late == ("LATE" in name)


def test_directory_is_imported_like_a_zip(import_download, read_stored, tmp_path):
    write_file(tmp_path / "unzipped" / "onestudent_901_5001_hw.ipynb", "work")
    import_download(tmp_path / "unzipped")
    assert read_stored() == {"007/hw/hw.ipynb": "work"}


def test_the_latest_upload_is_the_newest_file(import_download, read_stored, tmp_path):
    import_download(
        {"onestudent_901_1000_hw.ipynb": "second", "onestudent_901_999_hw.ipynb": "first"}
    )
    files = (tmp_path / "course/submitted/007/hw").glob("*.ipynb")
    in_order = sorted(files, key=lambda path: path.stat().st_mtime)
    assert [path.read_text() for path in in_order] == ["first", "second"]


@pytest.mark.parametrize("name", ["Participant", "Student One", "login1 Student One"])
def test_worksheet_identifies_the_submitter(import_download, read_stored, name):
    import_download({f"{name}_41_assignsubmission_file/hw.ipynb": "work"}, sheet=MOODLE)
    assert read_stored() == {"007/hw/hw.ipynb": "work"}


def build_group_worksheet(*names):
    return build_worksheet(
        *(("Submitted for grading", "-", name) for name in names), extra_columns="Group,"
    )


@pytest.mark.parametrize("heading", ["Group", "Gruppe"])
@pytest.mark.parametrize(
    ("group", "directory"), [("Team Blue", "Team Blue_43"), ("R&D_2: A/B", "Ramp;D 2 AB_7")]
)
def test_a_moodle_groups_work_goes_to_its_members(
    import_download, read_stored, tmp_path, heading, group, directory
):
    sheet = build_group_worksheet(group, group, "Team Red").replace("Group", heading)
    import_download({f"{directory}_assignsubmission_file/hw.ipynb": "work"}, sheet=sheet)
    assert read_stored() == {"007/hw/hw.ipynb": "work", "s2/hw/hw.ipynb": "work"}
    assert (
        read_metadata(tmp_path, "s2").owner_reason,
        read_metadata(tmp_path, "s2").feedback_name,
    ) == (
        None,
        f"student_{directory.split('_')[1]}_assignsubmission_file_/feedback.html",
    )


def test_an_older_moodle_names_a_group_after_one_member(import_download, tmp_path):
    files = {"Blue-Student One_41_assignsubmission_file_/hw.ipynb": "work"}
    assert import_download(files, sheet=build_group_worksheet("Blue", "Blue", "Red")).students == {
        "007",
        "s2",
    }
    assert read_metadata(tmp_path, "s2").feedback_name.startswith("student_42_")


def test_default_group_is_a_review_reason(import_download, tmp_path):
    files = {"Default group_assignsubmission_file/hw.ipynb": "work"}
    assert import_download(
        files, sheet=build_group_worksheet("Blue", "Default group")
    ).students == {"s2"}
    assert "default group" in str(read_metadata(tmp_path, "s2").owner_reason)


@pytest.mark.parametrize("sheet", [None, MOODLE, build_group_worksheet("Red", "Red")])
def test_group_work_has_a_placeholder_id_until_members_are_known(
    import_download, read_stored, tmp_path, sheet
):
    files = {"Blue_41_assignsubmission_file/hw.ipynb": "work"}
    assert import_download(files, sheet=sheet).students == {"participant-41"}
    assert "may be a group's" in str(read_metadata(tmp_path, "participant-41").owner_reason)
    import_download(files, sheet=build_group_worksheet("Blue", "Blue"))
    assert sorted(read_stored()) == ["007/hw/hw.ipynb", "s2/hw/hw.ipynb"]
    import_download(files, sheet=build_group_worksheet("Red", "Blue"))
    assert sorted(read_stored()) == ["s2/hw/hw.ipynb"]


@pytest.mark.parametrize("group", ["teamblue", "team_7", "12"])
def test_a_canvas_groups_work_goes_to_the_member_it_names(import_download, read_stored, group):
    (note,) = import_download({f"{group}_901_5001_hw.ipynb": "work"}).notes
    assert "named for a group" in note
    assert read_stored() == {"007/hw/hw.ipynb": "work"}


@pytest.mark.parametrize("hidden", ["anon_aB3xZ", "LATE_anon_aB3xZ", "anon_903"])
def test_canvas_anonymous_work_moves_to_its_owner_once_identified(
    import_download, read_stored, hidden
):
    stored = import_download({f"{hidden}_5001_hw.ipynb": "work"})
    holder = f"anon-{hidden.split('_')[-1].lower()}"
    assert stored.students == {holder}
    assert "anonymous grading" in stored.notes[0]
    assert import_download({"onestudent_901_5001_hw.ipynb": "work"}).moved == {holder: "007"}
    assert read_stored() == {"007/hw/hw.ipynb": "work"}


def test_moodle_blind_work_moves_to_its_owner_once_identified(
    import_download, read_stored, tmp_path
):
    files = {"Participant_41_assignsubmission_file/hw.ipynb": "work"}
    import_download(files)
    assert "blind marking" in str(read_metadata(tmp_path, "participant-41").owner_reason)
    (note,) = import_download(
        files, sheet="Identifier,Grade,Maximum Grade\nParticipant 41,,10\n"
    ).notes
    assert "blind marking" in note
    assert read_metadata(tmp_path, "participant-41").owner_reason is None
    import_download(files, sheet=MOODLE)
    assert read_stored() == {"007/hw/hw.ipynb": "work"}


@pytest.mark.parametrize("name", ["anon_aB3xZ_5001_a", "Participant_41_assignsubmission_file/a"])
def test_anonymous_work_is_rejected_for_per_student_papers(import_download, read_stored, name):
    with pytest.raises(ValueError, match=r"anonymous .* their own paper"):
        import_download({name: "work"}, per_student=True)
    assert read_stored() == {}


def test_windows_reserved_directory_name_is_unmatched(import_download, read_stored):
    (note,) = import_download({"CON/hw.ipynb": "work"}, []).notes
    assert "Windows keeps for a device" in note
    assert read_stored("unmatched") == {"hw/_CON/hw.ipynb": "work"}


@pytest.mark.parametrize(
    "content",
    ["", "[1]", '{"upload": "1"}', '{"due": "soon"}', '{"version": 9}', "[" * 10**4],
    ids=range(6),
)
def test_corrupt_metadata_affects_one_student_and_is_repaired_by_import(
    import_download, tmp_path, content
):
    files = {"onestudent_901_5001_hw.ipynb": "one", "twostudent_902_5002_hw.ipynb": "two"}
    import_download(files)
    write_file(tmp_path / "course/submitted/007/hw" / METADATA_FILE, content)
    import_download({"twostudent_902_5003_hw.ipynb": "again"})
    assert "damaged" in str(read_metadata(tmp_path, "007").owner_reason)
    import_download(files)
    assert read_metadata(tmp_path, "007").review_reasons == []


def test_unknown_student_is_reviewed_until_enrolled(import_download, read_stored, tmp_path):
    files = {"fourstudent_904_5004_hw.ipynb": "work"}
    import_download(files)
    assert "matches no one student" in str(read_metadata(tmp_path, "canvas-904").owner_reason)
    notes = import_download(files, [*STUDENTS, Student("s4", lms_id="904")]).notes
    assert read_stored() == {"s4/hw/hw.ipynb": "work"}
    assert notes == ["Work has moved to its owner: canvas-904 to s4."]


def test_ambiguous_name_and_coincidental_number_match_no_student(
    import_download, read_stored, tmp_path
):
    namesake = replace(STUDENTS[1], id="s9", email="")
    import_download(
        {"Student Two_903_assignsubmission_file/hw.ipynb": "work"}, [*STUDENTS, namesake]
    )
    assert read_stored() == {"participant-903/hw/hw.ipynb": "work"}
    assert "--fill" in str(read_metadata(tmp_path, "participant-903").owner_reason)


def test_conflicting_name_and_id_are_a_review_reason(import_download, tmp_path):
    import_download({"twostudent_903_5003_hw.ipynb": "work"})
    assert "s2 by name and 903 by id" in str(read_metadata(tmp_path, "s2").owner_reason)


def test_two_accounts_with_one_name_are_a_review_reason(import_download, read_stored, tmp_path):
    import_download({f"Student Two_{n}_assignsubmission_file/hw.ipynb": str(n) for n in (42, 44)})
    assert sorted(read_stored().values()) == ["42", "44"]
    assert "2 senders" in str(read_metadata(tmp_path, "s2").owner_reason)


def test_with_no_roster_the_download_names_the_students(import_download, read_stored, tmp_path):
    import_download({"a_904_5004_hw.ipynb": "one", "b/hw.ipynb": "two"}, [])
    assert read_stored() == {"904/hw/hw.ipynb": "one", "b/hw/hw.ipynb": "two"}
    assert read_metadata(tmp_path, "904").owner_reason is None


def test_unmatched_file_is_stored_and_reported(import_download, read_stored):
    for content in ("first", "first", "second"):
        (note,) = import_download({"homework.ipynb": content}).notes
        assert "'homework.ipynb' names no student" in note
    assert sorted(read_stored("unmatched").values()) == ["first", "second"]


@pytest.mark.parametrize("pattern", ["onestudent_901_500{}_hw.ipynb", "007/hw.ipynb"])
def test_a_resubmission_replaces_the_work_and_an_old_download_does_not(
    import_download, read_stored, pattern
):
    first, second = {pattern.format(1): "first"}, {pattern.format(2): "second"}
    for files in (first, first, second):
        assert import_download(files).notes == []
    assert "an earlier submission from 007" in import_download(first).notes[0]
    assert read_stored() == {"007/hw/hw.ipynb": "second"}
    assert read_stored("superseded") == {"007/hw/1/hw.ipynb": "first"}


def write_zip_without_utf8_flag(path, name, encoding):
    """zipfile always sets the flag, so an ASCII name of equal length is replaced afterwards."""
    encoded = name.encode(encoding)
    placeholder = "x" * len(encoded)
    path.write_bytes(
        write_zip(path, {placeholder: "work"}).read_bytes().replace(placeholder.encode(), encoded)
    )
    return path


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("name", "sheet"),
    [
        (
            "hw/Zoë Müller_41_assignsubmission_file/Lösung.ipynb",
            MOODLE.replace("Student One", "Zoë Müller"),
        ),
        ("hw/Zoë Müller_41_assignsubmission_file/Lösung.ipynb", None),
        ("submissions/müllerzoë_901_5001_Lösung.ipynb", None),
    ],
    ids=["Moodle by id", "Moodle by name", "Canvas"],
)
def test_zip_from_macos_is_the_same_download(
    import_download, read_stored, tmp_path, form, name, sheet
):
    students = [replace(STUDENTS[0], first_name="Zoë", last_name="Müller")]
    path = write_zip_without_utf8_flag(
        tmp_path / "mac.zip", unicodedata.normalize(form, name), "utf-8"
    )
    assert import_download(path, students, sheet).notes == []
    assert read_stored() == {"007/hw/Lösung.ipynb": "work"}
    assert read_metadata(tmp_path, "007").owner_reason is None
    import_download(
        {name: "work", name.replace("/", "/._", 2).replace("/._Zo", "/Zo"): "fork"}, students, sheet
    )
    assert read_stored("superseded") == {}


@pytest.mark.parametrize(("name", "encoding"), [("Zoë Müller", "cp1252"), ("Иван Петров", "cp866")])
def test_name_in_a_legacy_encoding_is_matched_by_participant(
    import_download, read_stored, tmp_path, name, encoding
):
    entry = f"{name}_41_assignsubmission_file/hw.ipynb"
    path = write_zip_without_utf8_flag(tmp_path / "windows.zip", entry, encoding)
    import_download(path, sheet=MOODLE.replace("Student One", name))
    assert read_stored() == {"007/hw/hw.ipynb": "work"}


@pytest.mark.parametrize(
    ("name", "sheet"),
    [
        ("studenttest", CANVAS),
        ("studenttest", None),
        (
            "testteilnehmer",
            CANVAS.replace('"Student, Test",999,,abc', f"Testteilnehmer,999,,{'a1' * 20}"),
        ),
    ],
    ids=["in the export", "no export", "translated"],
)
def test_canvas_test_student_is_left_out(import_download, read_stored, tmp_path, name, sheet):
    SubmissionMetadata(account="Canvas 999").write(tmp_path / "course/submitted/canvas-999/hw")
    stored = import_download({f"{name}_999_5001_hw.ipynb": "work"}, sheet=sheet)
    assert stored.notes == ["The work of Canvas's Test Student was left out."]
    assert (stored.students, read_stored("unmatched")) == (set(), {})
    assert not (tmp_path / "course/submitted/canvas-999/hw").exists()


def test_enrolled_student_named_test_student_is_graded(import_download):
    sheet = CANVAS.replace("999,,abc", "999,s9,abc")
    assert import_download(
        {"studenttest_999_5_hw.ipynb": "work"}, parse_export_text(sheet).students, sheet
    ).students == {"999"}


def test_version_1_metadata_is_read():
    metadata = SubmissionMetadata.read(VERSION_1 / "submitted" / "007" / "hw")
    assert (metadata.account, metadata.sequence_number, metadata.is_late) == (
        "Canvas 901",
        5001,
        True,
    )


def make_symlink_entry(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("../outside.txt", "", "leads outside"),
        ("s2\\..\\..\\outside.txt", "", "leads outside"),
        ("/outside.txt", "", "leads outside"),
        ("C:/outside.txt", "", "leads outside"),
        (make_symlink_entry("s2/hw.ipynb"), "../007/hw.ipynb", "is a link"),
        ("s2/hw.ipynb", "0" * 2001, "is larger than"),
        ("a/" * 40 + "hw.ipynb", "", "nested more than 30"),
    ],
)
def test_unsafe_zip_is_rejected_entirely(
    import_download, read_stored, monkeypatch, name, content, cause
):
    monkeypatch.setattr(download, "MAX_FILE_BYTES", 2000)
    with pytest.raises(ValueError, match=cause):
        import_download({"007/hw.ipynb": "work", name: content})
    assert read_stored() == {}


def test_zip_over_the_compression_ratio_is_rejected(import_download, monkeypatch):
    monkeypatch.setattr(download, "MAX_FILE_BYTES", 10**6)
    with pytest.raises(ValueError, match="unpacks to more than"):
        import_download({f"007/{number}": bytes(10**6) for number in range(3)})


def test_symlink_in_a_directory_is_rejected(import_download, tmp_path):
    target = write_file(tmp_path / "unzipped" / "007" / "hw.ipynb", "work")
    (tmp_path / "unzipped" / "s2.ipynb").symlink_to(target)
    with pytest.raises(ValueError, match="is a link"):
        import_download(tmp_path / "unzipped")


def test_corrupt_zip_changes_nothing(import_download, read_stored, tmp_path):
    import_download({"007/hw.ipynb": "first"})
    with zipfile.ZipFile(tmp_path / "new.zip", "w") as archive:
        archive.writestr("007/hw.ipynb", "second")
        archive.writestr("s2/hw.ipynb", "intact")
    original = (tmp_path / "new.zip").read_bytes()
    for damaged, cause in [
        (original.replace(b"intact", b"broken"), "unpacked"),
        (original[:50], "short"),
    ]:
        (tmp_path / "new.zip").write_bytes(damaged)
        with pytest.raises(ValueError, match=cause):
            import_download(tmp_path / "new.zip")
    assert read_stored() == {"007/hw/hw.ipynb": "first"}
