"""Sphinx's settings for the site. Sphinx reads this file; split-probe does not import it."""

project = html_title = "Reading scikit-learn"
extensions = ["myst_parser", "sphinx_copybutton", "sphinx.ext.githubpages"]

myst_heading_anchors = 3  # So that a link to `chapter.md#heading` works as it does on GitHub.
myst_disable_syntax = ["html_inline", "html_block"]  # A `<` in prose is text.
smartquotes = False  # They would turn the two hyphens of an option into a dash.

html_theme = "furo"
html_theme_options = {
    "announcement": 'New here? <a href="index.html">What this is, and how to get it</a>',
    "top_of_page_buttons": [],
}
templates_path = ["templates"]
html_static_path = ["static"]
html_css_files = ["guide.css"]
html_js_files = ["grammar.js", "answers.js", "page.js"]
html_copy_source = html_use_index = html_show_copyright = False
# Summaries are fetched from the pages, which a browser refuses to do for a site on disk.
html_show_search_summary = False

copybutton_selector = "figure.code pre, .highlight-sh pre"
