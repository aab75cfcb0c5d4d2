"""Views of a recording: terminal, Markdown, JSON, HTML and plots."""
