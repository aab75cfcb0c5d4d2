"""One program on several releases: what differs between them, and why."""
