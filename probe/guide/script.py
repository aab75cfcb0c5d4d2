"""A chapter's Python as one script, for `--code` and for the site's downloads."""

from probe.guide.blocks import Chapter, Code
from probe.guide.live import Setting


def chapter_script(chapter: Chapter, setting: Setting) -> str | None:
    """The blocks that fit the reader's release, with cell marks. None if there is no Python."""
    code = [block for block in setting.fitting(chapter.body) if isinstance(block, Code)]
    python = [block for block in code if block.language == "python"]
    # A file for `probe run` is a program of its own, so it is given only if there is nothing else.
    shown = [block for block in python if not block.file] or python
    if not shown:
        return None
    title = f"# Reading scikit-learn, chapter {chapter.number}: {chapter.plain_title}"
    return "\n\n".join([title, *(f"# %%\n{block.text}" for block in shown)]) + "\n"
