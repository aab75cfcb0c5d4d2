"""The chapters as a site: each is run and written as MyST, and Sphinx makes the pages."""
