"""Shows answers: in a terminal, as JSON, as a citation and as the page of all answers."""
