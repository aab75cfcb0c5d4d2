"""Symbol lookup, call paths and history. Source is read, never imported.

    codebase = installed.codebase_on(environment.search_paths())   # or codebase_of(choice)
    definition = codebase.find("GridSearchCV.fit")     # .qualname, .kind, .module.path, .excerpt
    excerpt, *_ = statements.pick(definition, "cv.split(")         # .text, .first, .last
    links.link_to(excerpt)                             # .url, or None and .why_not; .release
    probe.source.views.definition.code_listing(excerpt)          # a rich renderable

A symbol or pattern that misses raises a `ProbeError`.
"""
