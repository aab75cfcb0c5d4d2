"""One file per question. They run on Python 3.6 and later; docs/questions.md has their form."""
