"""Learn to read scikit-learn's source, and why and when to cross-validate. With no chapter, list
them. Excerpts and outputs come live from your scikit-learn; code runs in a scratch folder."""

import argparse
import contextlib
import sys
from collections.abc import Sequence
from pathlib import Path

from probe.cli.environment_options import add_environment_options, chosen
from probe.cli.status import Status
from probe.errors import ProbeError
from probe.guide.blocks import Chapter, Exercise
from probe.guide.dialogue import Dialogue
from probe.guide.library import load_chapters, load_page, select
from probe.guide.live import Busy, Lesson, Setting
from probe.guide.pager import Pager, ReaderLeft
from probe.guide.script import chapter_script
from probe.guide.terminal import contents, markdown_lines, prose_width
from probe.output.console import make_console
from probe.output.text import printable, say

# So wide that the commands wrap no sentence. The browser does that, to fit the reader's screen.
_SITE_WIDTH = 400


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "chapter",
        nargs="?",
        metavar="CHAPTER",
        help="a number, a word of its title, an exercise such as 3.2, or `glossary`",
    )
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--answer", metavar="TEXT", help="check your answer to an exercise")
    action.add_argument("--hint", action="store_true", help="show an exercise's hint")
    action.add_argument("--solution", action="store_true", help="show an exercise's solution")
    action.add_argument("--code", action="store_true", help="print a chapter's Python as a script")
    action.add_argument("--html", metavar="DIR", help="write all the chapters as a site")
    parser.add_argument("--no-pager", action="store_true", help="never wait for a key or an answer")
    parser.add_argument(
        "--download", action="store_true", help="also run the commands that fetch old releases"
    )
    add_environment_options(parser)


def run(args: argparse.Namespace) -> int:
    chapters = load_chapters()
    wants_glossary = (args.chapter or "").casefold() == "glossary"
    names_chapter = args.chapter is not None and not wants_glossary
    chapter, exercise = select(chapters, args.chapter) if names_chapter else (None, None)
    _check(args, chapter, exercise)
    if args.html:
        return _write_site(args, chapters)
    if chapter is None:
        console = make_console()
        glossary = markdown_lines(console, load_page("glossary"))
        lines = glossary if wants_glossary else contents(console, chapters)
        Pager(console, interactive=False).show(lines)
    elif args.code:
        _print_script(chapter, _setting(args))
    else:
        return _read(args, chapter, exercise, is_last=chapter is chapters[-1])
    return Status.FINE


def _check(args: argparse.Namespace, chapter: Chapter | None, exercise: Exercise | None) -> None:
    if (args.answer is not None or args.hint or args.solution) and exercise is None:
        example = f"{chapter.number if chapter else 1}.1"
        raise ProbeError(f"name the exercise, as in: probe guide {example} --hint")
    if args.code and (chapter is None or exercise):
        raise ProbeError("--code takes a chapter, as in: probe guide 8 --code")
    if args.html is not None and (args.chapter or not args.html):
        raise ProbeError("--html takes a folder and writes every chapter: probe guide --html DIR")


def _print_script(chapter: Chapter, setting: Setting) -> None:
    script = chapter_script(chapter, setting)
    if script is None:
        raise ProbeError(f"chapter {chapter.number} has no Python to run")
    print(script, end="")


def _setting(args: argparse.Namespace) -> Setting:
    choice, *others = chosen(args)
    if others:
        raise ProbeError("probe guide takes one environment")
    busy = _spinner() if choice.release else contextlib.nullcontext
    with busy(f"preparing {printable(choice.label)}"):
        environment = choice.prepare(say)
    return Setting(environment, explicit=choice.environment is None, download=args.download)


def _spinner() -> Busy:
    console = make_console(stderr=True)
    # With the output in a pipe, a pager may own the screen.
    return console.status if console.is_terminal and sys.stdout.isatty() else contextlib.nullcontext


def _read(
    args: argparse.Namespace, chapter: Chapter, exercise: Exercise | None, *, is_last: bool
) -> int:
    console = make_console()
    at_prompt = bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()
    pager = Pager(console, interactive=at_prompt and not args.no_pager)
    status = Status.FINE
    lesson = Lesson(_setting(args), width=max(60, prose_width(console)), busy=_spinner())
    with lesson, contextlib.suppress(ReaderLeft):
        dialogue = Dialogue(lesson, pager)
        if exercise is None:
            dialogue.chapter(chapter)
            if not is_last:
                console.print(f"Next: probe guide {chapter.number + 1}")
        elif args.hint:
            dialogue.hint(exercise)
        elif args.solution:
            dialogue.solution(exercise)
        elif args.answer is None:
            dialogue.exercise(exercise)
        elif dialogue.check(exercise, args.answer) != "right":
            dialogue.hint(exercise)
            console.print(f"Still stuck? probe guide {exercise.label} --solution")
            status = Status.FOUND
    _raise_faults([lesson])
    return status


def _write_site(args: argparse.Namespace, chapters: Sequence[Chapter]) -> int:
    from probe.guide.site.building import write_site

    setting, folder = _setting(args), Path(args.html).expanduser()

    def begin(chapter: Chapter) -> Lesson:
        say(f"[{chapter.number}/{len(chapters)}] {chapter.name}")
        return Lesson(setting, width=_SITE_WIDTH, busy=_spinner())

    lessons = write_site(folder, chapters, begin)
    for reason in dict.fromkeys(reason for lesson in lessons for reason in lesson.skipped):
        say(f"Some code was not run. {reason}")
    make_console().print(printable(f"Open {folder / 'index.html'}"), soft_wrap=True)
    _raise_faults(lessons)
    return Status.FINE


def _raise_faults(lessons: Sequence[Lesson]) -> None:
    if faults := [fault for lesson in lessons for fault in lesson.faults]:
        heading = f"the guide does not fit {lessons[0].setting.label} in these places:"
        raise ProbeError("\n  ".join([heading, *faults]))
