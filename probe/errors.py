"""The exceptions that users meet."""


class ProbeError(Exception):
    """A wrong call, bad input or an unusable environment. The message names the cause."""


class CannotBuildHere(ProbeError):
    """This computer lacks what a release needs, such as an old Python. It is nobody's mistake.

    The message leaves the release's number out, so that releases with one reason share a line.
    """


class RecordingFileError(ProbeError, ValueError):
    """A file is not a recording that this release can read, or is too large."""


class SplitsNotIdentical(AssertionError):
    """The evidence does not show that every candidate got the same splits."""


class FindingsFound(AssertionError):
    """`assert_no_findings` met a finding, or had too little evidence to rule one out."""


class SplitterFault(AssertionError):
    """A splitter broke one of the rules that `check_splitter` tests."""


class BadArgument(ProbeError, ValueError):
    """A public function was called with something that it cannot use."""
