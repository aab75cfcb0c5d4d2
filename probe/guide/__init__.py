"""`probe guide`: turns `guides/*.md` into live chapters, and checks their exercises.

library, parsing   read a chapter's Markdown into blocks
live, workbench    run those blocks against the reader's scikit-learn
exercises          takes an exercise's answer from that run
replies            judges what the reader typed
dialogue, site/    show a chapter in the terminal, and as web pages
"""
