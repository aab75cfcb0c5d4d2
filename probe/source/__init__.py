"""`probe source`, `probe trace` and `probe history`: reading scikit-learn's code.

Source is parsed and never imported, so a lookup is quick and works for any release. Other folders
use it like this:

    codebase = installed.codebase_on(environment.search_paths())
    definition = codebase.find("GridSearchCV.fit")
    excerpt, *_ = statements.pick(definition, "cv.split(")
    url = links.link_to(excerpt).url

A symbol or a pattern that finds nothing raises a `ProbeError`.
"""
