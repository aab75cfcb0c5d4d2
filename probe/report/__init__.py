"""Views of a recording: terminal, Markdown, JSON, HTML and plots.

What a report says is worked out once, so that every format agrees. `summary` has the short report,
`details` what `--full` adds, and `maps` the numbers behind the pictures. The modules named for a
format only draw those.
"""
