"""Terminal, Markdown, JSON, HTML and plots."""
